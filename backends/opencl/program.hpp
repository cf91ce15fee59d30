#pragma once

#include <bit>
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

/// `wanted` work-items, or fewer on a device that has no work-groups of that size.
inline std::uint32_t group_of_up_to(const Device& device, std::uint32_t wanted) {
  const std::size_t most = std::bit_floor(device.device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  return static_cast<std::uint32_t>(std::min<std::size_t>(wanted, most));
}

/// Kernel files compiled as one. No size is among the macros, so one compilation serves them all.
class Program {
 public:
  /// Defines GROUP too.
  Program(Device& device, std::initializer_list<std::string_view> sources,
          std::initializer_list<Define> defines)
      : device_(&device), group_(group_of_up_to(device, plan::block_threads)) {
    std::string source;
    for (const std::string_view part : sources) source += part;
    std::string options = Define("GROUP", group_).option;
    for (const Define& define : defines) options += define.option;
    program_ = device.build(source, options);
  }

  [[nodiscard]] std::size_t group() const { return group_; }

  template <class... Arguments>
  [[nodiscard]] Enqueue bind(const char* kernel, const cl::NDRange& global,
                             const cl::NDRange& local, const Arguments&... arguments) const {
    return bind_kernel(*device_, program_, kernel, global, local, arguments...);
  }

  /// A launch of this many work-groups of GROUP items.
  template <class... Arguments>
  [[nodiscard]] Enqueue bind_groups(const char* kernel, std::size_t groups,
                                    const Arguments&... arguments) const {
    return bind(kernel, groups * group(), group(), arguments...);
  }

  /// A launch of at least this many items.
  template <class... Arguments>
  [[nodiscard]] Enqueue bind_items(const char* kernel, std::size_t items,
                                   const Arguments&... arguments) const {
    return bind_groups(kernel, blocks_for(items, group_), arguments...);
  }

 private:
  const Device* device_;
  std::uint32_t group_;
  cl::Program program_;
};

}  // namespace gpugauge::opencl
