#include <nvrtc.h>

#include "common/stockham_binding.hpp"
#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {
namespace {

struct Api {
  using Device = cuda::Device;
  using Memory = void;
  static cudaStream_t queue(const Device& device) { return device.stream(); }
  static stockham::CudaPlan plan(const Device& /*current*/, const stockham::Transform& transform,
                                 const stockham::Options& options) {
    return stockham::CudaPlan(transform, options);
  }
};

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS) {
    throw std::runtime_error("nvrtcVersion failed");
  }
  return std::to_string(major) + "." + std::to_string(minor);
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  fft::add_stockham<cuda::Api>(registry, "cuda");
  registry.add(Library{"cuda", "nvrtc", cuda::nvrtc_version});
}
