#include "common/stockham_binding.hpp"
#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {
namespace {

struct Api {
  using Device = opencl::Device;
  using Memory = _cl_mem;
  static cl_command_queue queue(const Device& device) { return device.queue()(); }
  static stockham::OpenclPlan plan(const Device& device, const stockham::Transform& transform,
                                   const stockham::Options& options) {
    return {queue(device), transform, options};
  }
};

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  gpugauge::fft::add_stockham<gpugauge::opencl::Api>(registry, "opencl");
}
