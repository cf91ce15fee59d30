#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <fstream>

#include "common/nvidia.hpp"
#include "device.hpp"
#include "kernel_code.hpp"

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

Unavailable without_code(int ordinal, const cudaDeviceProp& card) {
  return {
      "cuda",
      fmt::format("cuda:{} ({}) has compute capability {}.{}, and this build has code for {}",
                  ordinal, card.name, card.major, card.minor, GPUGAUGE_ARCHITECTURES),
      fmt::format("build with -DCMAKE_CUDA_ARCHITECTURES={}{}{}", card.major, card.minor,
                  card.major * 10 + card.minor < 75 ? " and CUDA 12, since 13 starts at 7.5" : "")};
}

Discovery discover() {
  Discovery discovery;
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    discovery.unavailable.push_back(explain(status));
    return discovery;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    cudaDeviceProp card{};
    GPUGAUGE_CUDA(cudaGetDeviceProperties(&card, ordinal));
    const std::string code = kernel_code_for(card.major * 10 + card.minor, GPUGAUGE_ARCHITECTURES);
    // Flags of the user's own may have added code, so the driver has the last word.
    if (code.empty() && !has_kernels_for(ordinal)) {
      discovery.unavailable.push_back(without_code(ordinal, card));
    } else {
      discovery.devices.push_back(make_device(ordinal, driver_version(), code));
    }
  }
  return discovery;
}

/// The runtime would start the driver, so this asks the driver itself, if something has loaded it.
/// Each call fails until something has also started it.
std::vector<std::string> open_cards() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  const auto succeeds = [driver](const char* name, auto... arguments) {
    void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
    return function != nullptr && reinterpret_cast<CUresult (*)(decltype(arguments)...)>(function)(
                                      arguments...) == CUDA_SUCCESS;
  };
  std::vector<std::string> cards;
  CUdevice device = 0;
  for (int ordinal = 0; succeeds("cuDeviceGet", &device, ordinal); ++ordinal) {
    unsigned flags = 0;
    int is_active = 0;
    CUuuid uuid{};
    if (succeeds("cuDevicePrimaryCtxGetState", device, &flags, &is_active) && is_active != 0 &&
        succeeds("cuDeviceGetUuid_v2", &uuid, device)) {
      cards.push_back(nvidia::card_name(std::as_bytes(std::span(uuid.bytes))));
    }
  }
  return cards;
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(Backend{.name = "cuda",
                       .discover = cuda::discover,
                       .runs = {".cu", "torch", "cupy"},
                       .open_cards = cuda::open_cards});
  registry.add(Library{"cuda", "cudart", [] { return cuda::version_text(CUDART_VERSION); }});
}
