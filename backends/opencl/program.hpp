#pragma once

#include <fmt/core.h>

#include <initializer_list>
#include <string>
#include <string_view>

#include "common/tiles.hpp"
#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {

/// A macro that the host defines for a program.
struct Define {
  Define(const char* name, std::int64_t value) : Define(name, std::to_string(value)) {}
  Define(const char* name, const std::string& value)
      : option(" -D" + std::string(name) + "=" + value) {}

  std::string option;
};

/// Kernel files compiled as one. No size is among the macros, so one compilation serves them all.
class Program {
 public:
  /// Defines GROUP too. Throws Unsupported where the device has no work-groups of that size.
  Program(Device& device, std::initializer_list<std::string_view> sources,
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

  template <class... Arguments>
  [[nodiscard]] Enqueue bind(const char* kernel, const cl::NDRange& global,
                             const cl::NDRange& local, const Arguments&... arguments) const {
    return bind_kernel(*device_, program_, kernel, global, local, arguments...);
  }

  /// A launch of this many work-groups of GROUP items.
  template <class... Arguments>
  [[nodiscard]] Enqueue bind_groups(const char* kernel, std::size_t groups,
                                    const Arguments&... arguments) const {
    return bind(kernel, groups * plan::block_threads, plan::block_threads, arguments...);
  }

  /// A launch of at least this many items.
  template <class... Arguments>
  [[nodiscard]] Enqueue bind_items(const char* kernel, std::size_t items,
                                   const Arguments&... arguments) const {
    return bind_groups(kernel, blocks_for(items, plan::block_threads), arguments...);
  }

 private:
  const Device* device_;
  cl::Program program_;
};

}  // namespace gpugauge::opencl
