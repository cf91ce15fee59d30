#include "program.hpp"

#include <fmt/core.h>

namespace gpugauge::opencl {

Program::Program(Device& device, std::initializer_list<std::string_view> sources,
                 std::initializer_list<Define> defines)
    : device_(&device) {
  if (device.device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>() < plan::block_threads) {
    throw Unsupported(fmt::format("the device has no work-groups of {}", plan::block_threads));
  }
  std::string source;
  for (const std::string_view part : sources) source += part;
  std::string options = Define("GROUP", plan::block_threads).option;
  for (const Define& define : defines) options += define.option;
  program_ = device.build(source, options);
}

}  // namespace gpugauge::opencl
