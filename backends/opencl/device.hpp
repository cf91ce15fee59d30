#pragma once

#include <memory>
#include <string>

#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {

std::unique_ptr<Device> make_device(const cl::Device& device, const std::string& id);

inline bool is_gpu(const cl::Device& device) {
  return (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) == 0;
}

}  // namespace gpugauge::opencl
