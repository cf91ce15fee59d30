#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <sstream>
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

/// "OpenCL status -54 (CL_INVALID_WORK_GROUP_SIZE)"
inline std::string status_text(cl_int status) {
  // The names of -1 to -19, and of -30 to -68.
  std::istringstream names(
      status > CL_INVALID_VALUE
          ? "DEVICE_NOT_FOUND DEVICE_NOT_AVAILABLE COMPILER_NOT_AVAILABLE "
            "MEM_OBJECT_ALLOCATION_FAILURE OUT_OF_RESOURCES OUT_OF_HOST_MEMORY "
            "PROFILING_INFO_NOT_AVAILABLE MEM_COPY_OVERLAP IMAGE_FORMAT_MISMATCH "
            "IMAGE_FORMAT_NOT_SUPPORTED BUILD_PROGRAM_FAILURE MAP_FAILURE "
            "MISALIGNED_SUB_BUFFER_OFFSET EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST "
            "COMPILE_PROGRAM_FAILURE LINKER_NOT_AVAILABLE LINK_PROGRAM_FAILURE "
            "DEVICE_PARTITION_FAILED KERNEL_ARG_INFO_NOT_AVAILABLE"
          : "VALUE DEVICE_TYPE PLATFORM DEVICE CONTEXT QUEUE_PROPERTIES COMMAND_QUEUE HOST_PTR "
            "MEM_OBJECT IMAGE_FORMAT_DESCRIPTOR IMAGE_SIZE SAMPLER BINARY BUILD_OPTIONS PROGRAM "
            "PROGRAM_EXECUTABLE KERNEL_NAME KERNEL_DEFINITION KERNEL ARG_INDEX ARG_VALUE ARG_SIZE "
            "KERNEL_ARGS WORK_DIMENSION WORK_GROUP_SIZE WORK_ITEM_SIZE GLOBAL_OFFSET "
            "EVENT_WAIT_LIST EVENT OPERATION GL_OBJECT BUFFER_SIZE MIP_LEVEL GLOBAL_WORK_SIZE "
            "PROPERTY IMAGE_DESCRIPTOR COMPILER_OPTIONS LINKER_OPTIONS DEVICE_PARTITION_COUNT");
  std::string text = "OpenCL status " + std::to_string(status);
  cl_int number = status > CL_INVALID_VALUE ? -1 : CL_INVALID_VALUE;
  for (std::string name; names >> name; --number) {
    if (number != status) continue;
    text.append(status > CL_INVALID_VALUE ? " (CL_" : " (CL_INVALID_").append(name).append(")");
  }
  return text;
}

/// Runs `action`, and adds the status to a cl::Error, whose own message is only the call's name.
template <class Action>
auto with_status(const Action& action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    const std::string message =
        std::string(error.what()) + " failed with " + status_text(error.err());
    if (error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY) {
      throw OutOfMemory(message);
    }
    throw std::runtime_error(message);
  }
}

inline void require_f64(const Device& device) {
  if (device.device().getInfo<CL_DEVICE_DOUBLE_FP_CONFIG>() == 0) {
    throw Unsupported("the device has no double precision");
  }
}

/// Throws Unsupported if a launch failed with `status` because the device is too small for it.
inline void require_device_fits(const cl::Device& device, const cl::Kernel& kernel, cl_int status,
                                const cl::NDRange& global, const cl::NDRange& local) {
  const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  const cl_ulong needed_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  const cl_ulong local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  if (status == CL_OUT_OF_RESOURCES && needed_bytes > local_bytes) {
    throw Unsupported(name + " needs " + std::to_string(needed_bytes) +
                      " bytes of local memory, and the device has " + std::to_string(local_bytes));
  }
  std::size_t items = 1;
  for (std::size_t axis = 0; axis < local.dimensions(); ++axis) {
    // A grid that is not whole work-groups is the caller's fault.
    if (local.get()[axis] == 0 || global.get()[axis] % local.get()[axis] != 0) return;
    items *= local.get()[axis];
  }
  const std::size_t most_items = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device);
  if ((status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) &&
      items > most_items) {
    throw Unsupported(name + " needs work-groups of " + std::to_string(items) +
                      ", and the device allows it " + std::to_string(most_items));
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
  return [on = device.device(), queue = device.queue(), kernel, global, local, kept] {
    try {
      queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local);
    } catch (const cl::Error& error) {
      require_device_fits(on, kernel, error.err(), global, local);
      throw;
    }
  };
}

/// `prepare` is `Prepared(opencl::Device&, const Params&, Buffers)`.
template <class Prepare>
Implementation implementation(std::string workload, std::string name, std::string summary,
                              Prepare prepare) {
  return {std::move(workload), "opencl", std::move(name), std::move(summary),
          [prepare](gpugauge::Device& device, const Params& params, Buffers buffers) -> Prepared {
            Prepared prepared = with_status([&]() -> Prepared {
              return prepare(static_cast<Device&>(device), params, buffers);
            });
            for (Enqueue* step : {&prepared.work, &prepared.after}) {
              if (*step) *step = [inner = *step] { with_status(inner); };
            }
            return prepared;
          }};
}

}  // namespace gpugauge::opencl
