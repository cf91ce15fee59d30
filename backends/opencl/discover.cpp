#include <algorithm>
#include <cstdlib>

#include "device.hpp"

namespace gpugauge::opencl {
namespace {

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
  std::stable_partition(devices.begin(), devices.end(), is_gpu);
  for (const cl::Device& device : devices) {
    discovery.devices.push_back(
        make_device(device, "opencl:" + std::to_string(discovery.devices.size())));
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
                       .cure_for_unseen_gpu = opencl::cure_for_unseen_gpu});
}
