#include <nvrtc.h>

#include "common/stockham_binding.hpp"
#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {
namespace {

Prepared prepare(Device& device, const Params& params, Buffers buffers) {
  return fft::prepare_stockham<void>(
      device, device.stream(), params, buffers,
      [](const stockham::Transform& transform) { return stockham::CudaPlan(transform); });
}

std::string nvrtc_version() {
  int major = 0;
  int minor = 0;
  if (nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
    throw std::runtime_error("nvrtcVersion failed");
  return std::to_string(major) + "." + std::to_string(minor);
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::implementation("fft", "stockham",
                                    "ours: mixed radix, compiled for each problem", cuda::prepare));
  registry.add(Library{"cuda", "nvrtc", cuda::nvrtc_version});
}
