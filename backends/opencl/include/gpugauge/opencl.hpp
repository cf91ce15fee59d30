#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "gpugauge/module.hpp"

namespace gpugauge::opencl {

/// What an OpenCL implementation gets. Only work on `queue()` is timed.
class Device : public gpugauge::Device {
 public:
  [[nodiscard]] virtual const cl::Device& device() const = 0;
  [[nodiscard]] virtual const cl::Context& context() const = 0;
  [[nodiscard]] virtual const cl::CommandQueue& queue() const = 0;
  /// Compiles OpenCL C 1.2. A failure throws with the compiler's log.
  [[nodiscard]] virtual cl::Program build(std::string_view source, const std::string& options) = 0;
};

inline cl_mem memory(const Buffer& buffer) { return static_cast<cl_mem>(buffer.handle.get()); }

/// Runs `action`, and adds the status to a cl::Error, whose own message is only the call's name.
template <class Action>
auto with_status(const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw std::runtime_error(std::string(error.what()) + " failed with OpenCL status " +
                             std::to_string(error.err()));
  }
}

inline void require_f64(const Device& device) {
  if (device.device().getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0) {
    throw Unsupported("the device has no double precision");
  }
}

/// Binds the arguments (Buffers, numbers, cl::Local) once, and returns the launch, which keeps the
/// buffers alive.
template <class... Arguments>
Enqueue bind_kernel(const Device& device, const cl::Program& program, const char* name,
                    const cl::NDRange& global, const cl::NDRange& local,
                    const Arguments&... arguments) {
  cl::Kernel kernel(program, name);
  std::vector<Buffer> kept;
  cl_uint index = 0;
  [[maybe_unused]] const auto bind = [&]<class Argument>(const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Buffer>) {
      kept.push_back(argument);
      kernel.setArg(index++, cl::Buffer(memory(argument), /*retainObject=*/true));
    } else {
      kernel.setArg(index++, argument);
    }
  };
  (bind(arguments), ...);
  return [queue = device.queue(), kernel, global, local, kept] {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
  };
}

/// `prepare` is `Enqueue(opencl::Device&, const Params&, Buffers)`.
template <class Prepare>
Implementation implementation(std::string workload, std::string name, std::string summary,
                              Prepare prepare) {
  return {std::move(workload), "opencl", std::move(name), std::move(summary),
          [prepare](gpugauge::Device& device, const Params& params, Buffers buffers) -> Enqueue {
            const Enqueue work = with_status([&]() -> Enqueue {
              return prepare(static_cast<Device&>(device), params, buffers);
            });
            return [work] { with_status(work); };
          }};
}

}  // namespace gpugauge::opencl
