#include <fmt/core.h>

#include <fstream>

#include "device.hpp"

namespace gpugauge::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

/// The kernel module's release, such as 580.65.06; under WSL, the CUDA version that it supports.
std::string driver_version() {
  std::string release;
  if (std::ifstream("/sys/module/nvidia/version") >> release) return release;
  int version = 0;
  GPUGAUGE_CUDA(cudaDriverGetVersion(&version));
  return "for CUDA " + version_text(version);
}

Unavailable explain(cudaError_t status) {
  int driver = 0;
  GPUGAUGE_CUDA(cudaDriverGetVersion(&driver));
  if (driver == 0) {
    return {"cuda", "no NVIDIA driver was found",
            "on a machine with an NVIDIA GPU, install its driver; in a container, pass the GPU in"};
  }
  if (status == cudaErrorInsufficientDriver) {
    return {"cuda",
            fmt::format("the driver supports CUDA {}, and this build needs {}",
                        version_text(driver), version_text(CUDART_VERSION)),
            "update the driver, or build with an older CUDA Toolkit"};
  }
  return {"cuda", cudaGetErrorString(status), "check nvidia-smi and CUDA_VISIBLE_DEVICES"};
}

Discovery discover() {
  Discovery discovery;
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    discovery.unavailable.push_back(explain(status));
    return discovery;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    discovery.devices.push_back(make_device(ordinal, driver_version()));
  }
  return discovery;
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(Backend{.name = "cuda", .discover = cuda::discover});
  registry.add(Library{"cuda", "cudart", [] { return cuda::version_text(CUDART_VERSION); }});
}
