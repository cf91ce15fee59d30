#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

#include "common/nvidia.hpp"
#include "device.hpp"

namespace gpugauge::opencl {
namespace {

/// GPU drivers report level 1: 4 MB on an H100, which has 50 MB, and 16 KB under ROCm, where an
/// MI300X has 256 MB.
constexpr std::uint64_t least_gpu_cache_bytes = std::uint64_t{128} << 20U;
constexpr std::uint64_t least_amd_cache_bytes = std::uint64_t{256} << 20U;

/// A simulator claims every type, and runs on the CPU.
DeviceType type_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  if ((type & CL_DEVICE_TYPE_CPU) != 0) return DeviceType::cpu;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu : DeviceType::accelerator;
}

std::string card_of(const cl::Device& device) {
  if (type_of(device) != DeviceType::gpu || !has_extension(device, "cl_khr_device_uuid")) return "";
  std::array<unsigned char, 16> uuid{};
  device.getInfo(CL_DEVICE_UUID_KHR, &uuid);
  return nvidia::card_name(std::as_bytes(std::span(uuid)));
}

/// NVIDIA's compiler takes inline PTX, which reaches them.
bool has_tensor_cores(const cl::Device& device) {
  return has_extension(device, "cl_nv_device_attribute_query") &&
         device.getInfo<CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV>() >= 7;
}

bool is_amd_gpu(const cl::Device& device) {
  return type_of(device) == DeviceType::gpu &&
         has_extension(device, "cl_amd_device_attribute_query");
}

/// ROCm names a card by its instruction set and modes, "gfx90a:sramecc+:xnack-", which models
/// share.
std::string model_of(const cl::Device& device) {
  std::string name = device.getInfo<CL_DEVICE_NAME>();
  std::string board;
  if (is_amd_gpu(device)) device.getInfo(CL_DEVICE_BOARD_NAME_AMD, &board);
  if (board.empty()) return name;
  return fmt::format("{} ({})", board, name.substr(0, name.find(':')));
}

std::uint64_t cache_bytes_of(const cl::Device& device) {
  const std::uint64_t reported_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>();
  if (type_of(device) != DeviceType::gpu) return reported_bytes;
  return std::max(reported_bytes,
                  is_amd_gpu(device) ? least_amd_cache_bytes : least_gpu_cache_bytes);
}

DeviceInfo info_of(const cl::Device& device, const std::string& id) {
  cl_bool is_unified = CL_FALSE;
  device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &is_unified);
  return {
      .id = id,
      .type = type_of(device),
      .name = model_of(device),
      .driver = device.getInfo<CL_DRIVER_VERSION>(),
      .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
      .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
      .cache_bytes = cache_bytes_of(device),
      .card = card_of(device),
      .matrix_units = has_tensor_cores(device) ? std::optional(nvidia::tensor_cores) : std::nullopt,
      .shares_host_memory = is_unified == CL_TRUE,
      .how_to_join =
          "Enqueue on the timed queue, or fork and join yours: make it wait for a marker from "
          "the timed queue, flush both, and end with a barrier on the timed queue that waits "
          "for your last event. Join any host thread before returning"};
}

std::vector<cl::Platform> all_platforms() {
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error& error) {
    if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) throw;
  }
  return platforms;
}

Discovery discover() {
  // PoCL would otherwise hide the host's integer divisions by zero.
  setenv("POCL_SIGFPE_HANDLER", "0", /*replace=*/0);
  Discovery discovery;
  std::vector<cl::Device> devices;
  for (const cl::Platform& platform : all_platforms()) {
    std::vector<cl::Device> found;
    try {
      platform.getDevices(CL_DEVICE_TYPE_ALL, &found);
    } catch (const cl::Error& error) {
      if (error.err() == CL_DEVICE_NOT_FOUND) continue;
      discovery.unavailable.push_back(
          {"opencl/" + platform.getInfo<CL_PLATFORM_NAME>(),
           "listing its devices failed with " + status_text(error.err()),
           "repair or reinstall that driver"});
    }
    devices.insert(devices.end(), found.begin(), found.end());
  }
  // The order of platforms differs between loaders, and opencl:0 should be the GPU with each.
  std::stable_sort(devices.begin(), devices.end(), [](const cl::Device& a, const cl::Device& b) {
    return type_of(a) < type_of(b);
  });
  for (const cl::Device& device : devices) {
    discovery.devices.push_back(
        make_device(device, info_of(device, "opencl:" + std::to_string(discovery.devices.size()))));
  }
  if (devices.empty()) {
    discovery.unavailable.push_back(
        {"opencl", "no OpenCL driver offers a device",
         "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU"});
  }
  return discovery;
}

std::string cure_for_unseen_gpu(const DeviceInfo& /*gpu*/) {
  return "install the GPU's OpenCL driver. NVIDIA's is often there with no vendor file: run `echo "
         "libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd`, or with the CUDA Toolkit's "
         "loader `export OCL_ICD_FILENAMES=libnvidia-opencl.so.1`";
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(Backend{.name = "opencl",
                       .discover = [] { return opencl::with_status(opencl::discover); },
                       .cure_for_unseen_gpu = opencl::cure_for_unseen_gpu,
                       .runs = {".cl", "pyopencl"}});
}
