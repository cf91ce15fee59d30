#include "common/stockham_binding.hpp"
#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {
namespace {

Prepared prepare(Device& device, const Params& params, Buffers buffers) {
  cl_command_queue queue = device.queue()();
  return fft::prepare_stockham<_cl_mem>(
      device, queue, params, buffers,
      [=](const stockham::Transform& transform) { return stockham::OpenclPlan(queue, transform); });
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  registry.add(gpugauge::opencl::implementation("fft", "stockham",
                                                "ours: mixed radix, compiled for each problem",
                                                gpugauge::opencl::prepare));
}
