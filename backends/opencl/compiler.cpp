// Compiles and launches the .cl files of bench files.

#include <fmt/format.h>

#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {
namespace {

cl::Program build_file(const Device& device, const KernelSource& source) {
  // Included, so that the log has the user's file and line, and its neighbours are found.
  cl::Program program(device.context(), fmt::format("#include \"{}\"\n", source.file.string()));
  try {
    program.build(device.device(),
                  fmt::format("-cl-kernel-arg-info {}", fmt::join(source.options, " ")).c_str());
  } catch (const cl::BuildError& error) {
    throw std::runtime_error(fmt::format(
        "{} does not compile, with {}:\n{}", source.file.filename().string(),
        status_text(error.err()), program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device.device())));
  }
  return program;
}

cl::Kernel kernel_named(const cl::Program& program, const KernelSource& source) {
  try {
    return {program, source.entry.c_str()};
  } catch (const cl::Error& error) {
    if (error.err() != CL_INVALID_KERNEL_NAME) throw;
    throw std::runtime_error(fmt::format("{} has no kernel called {}. Set entry= to one of: {}",
                                         source.file.filename().string(), source.entry,
                                         program.getInfo<CL_PROGRAM_KERNEL_NAMES>()));
  }
}

bool is_local(const cl::Kernel& kernel, cl_uint index) {
  return kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index) == CL_KERNEL_ARG_ADDRESS_LOCAL;
}

/// A `local` pointer is not among the launch's arguments: it gets `shared_bytes`.
void set_arguments(cl::Kernel& kernel, const KernelLaunch& launch) {
  auto argument = launch.arguments.begin();
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    if (is_local(kernel, i)) {
      if (launch.shared_bytes == 0) {
        throw std::runtime_error("the kernel takes a local pointer: give it shared_bytes=");
      }
      kernel.setArg(i, cl::Local(launch.shared_bytes));
    } else if (const KernelLaunch::Argument& next = *argument++; next.buffer.handle) {
      kernel.setArg(i, cl::Buffer(memory(next.buffer), /*retainObject=*/true));
    } else {
      kernel.setArg(i, next.value.size(), next.value.data());
    }
  }
}

Prepared bind_launch(const cl::CommandQueue& queue, cl::Kernel kernel, const KernelLaunch& launch) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  set_arguments(kernel, launch);
  const cl_ulong local_bytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
  // Some drivers abort on such a launch.
  if (const cl_ulong most = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(); local_bytes > most) {
    throw std::runtime_error(fmt::format(
        "the kernel needs {} bytes of local memory, and the device has {}", local_bytes, most));
  }
  cl::NDRange global(1, 1, 1);
  cl::NDRange local(1, 1, 1);
  for (std::size_t i = 0; i < launch.block.size(); ++i) {
    global.get()[i] = local.get()[i] = launch.block[i];
  }
  for (std::size_t i = 0; i < launch.grid.size(); ++i) global.get()[i] *= launch.grid[i];
  Prepared prepared = [queue = queue, kernel = kernel, global, local, kept = launch.arguments] {
    with_status([&] { queue.enqueueNDRangeKernel(kernel, cl::NullRange, global, local); });
  };
  prepared.plan = fmt::format("{} B local, {} B private", local_bytes,
                              kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device));
  return prepared;
}

CompiledKernel compile_file(const Device& device, const KernelSource& source) {
  const cl::Program program = build_file(device, source);
  const cl::Kernel kernel = kernel_named(program, source);
  CompiledKernel compiled{.bind = [queue = device.queue(), program = program,
                                   source = source](const KernelLaunch& launch) {
    return with_status([&] { return bind_launch(queue, kernel_named(program, source), launch); });
  }};
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    if (is_local(kernel, i)) continue;
    compiled.parameter_types.push_back(kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i));
  }
  return compiled;
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(Compiler{"opencl", [](Device& device, const KernelSource& source) {
                          return opencl::with_status([&] {
                            return opencl::compile_file(static_cast<opencl::Device&>(device),
                                                        source);
                          });
                        }});
}
