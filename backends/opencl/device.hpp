#pragma once

#include <memory>

#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {

std::unique_ptr<Device> make_device(const cl::Device& device, const DeviceInfo& info);

inline bool has_extension(const cl::Device& device, std::string_view name) {
  return device.getInfo<CL_DEVICE_EXTENSIONS>().find(name) != std::string::npos;
}

}  // namespace gpugauge::opencl
