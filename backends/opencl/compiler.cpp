// Compiles and launches the .cl files of bench files.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <regex>

#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {
namespace {

cl::Program build_file(const Device& device, const KernelSource& source,
                       const std::string& more = "") {
  // Included, so that the log has the user's file and line, and its neighbours are found.
  cl::Program program(device.context(),
                      fmt::format("#include \"{}\"\n{}", source.file.string(), more));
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

/// The driver names a parameter's type by its typedef. The compiler can tell which number that is,
/// through the work-group size that it demands of a kernel. Empty if it is none, or cannot tell.
std::string number_behind(const Device& device, const KernelSource& source,
                          const std::string& name) {
  constexpr std::array numbers{"float", "half", "char", "uchar", "short", "ushort",
                               "int",   "uint", "long", "ulong", "double"};
  static const std::regex built_in(
      R"((u?(char|short|int|long)|half|float|double|void)\d*|.* .*|image.*_t|sampler_t)");
  if (std::regex_match(name, built_in)) return "";
  std::string position = "1";
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const bool is_double = i + 1 == numbers.size();
    position += fmt::format("\n#if {}\n+ {} * __builtin_types_compatible_p({}*, {}*)\n#endif\n",
                            is_double ? "defined(cl_khr_fp64)" : "1", i + 1, name, numbers.at(i));
  }
  try {
    const cl::Kernel probe(
        build_file(
            device, source,
            fmt::format("enum {{ gpugauge_position = {} "
                        "}};\n__attribute__((reqd_work_group_size(gpugauge_position, 1, 1))) "
                        "kernel void gpugauge_probe(global int* unused) {{}}",
                        position)),
        "gpugauge_probe");
    const std::size_t found =
        probe.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device.device())[0];
    return found > 1 ? numbers.at(found - 2) : "";
  } catch (const std::runtime_error&) {
    return "";
  }
}

/// A `local` pointer that is not among the launch's arguments gets `shared_bytes`.
void set_arguments(cl::Kernel& kernel, const KernelLaunch& launch) {
  auto argument = launch.arguments.begin();
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    if (is_local(kernel, i)) {
      const bool is_given = argument != launch.arguments.end() && argument->local_bytes != 0;
      const std::size_t size_bytes = is_given ? (argument++)->local_bytes : launch.shared_bytes;
      if (size_bytes == 0) {
        throw std::runtime_error("the kernel takes a local pointer: put gg.local(bytes) in args");
      }
      kernel.setArg(i, cl::Local(size_bytes));
    } else if (const KernelLaunch::Argument& next = *argument++; next.buffer.handle) {
      kernel.setArg(i, cl::Buffer(memory(next.buffer), /*retainObject=*/true));
    } else {
      const cl_int status = clSetKernelArg(kernel(), i, next.value.size(), next.value.data());
      if (status == CL_SUCCESS) continue;
      throw std::runtime_error(
          fmt::format("argument {} has {} bytes, which do not fit {}: {}", i + 1, next.value.size(),
                      kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i), status_text(status)));
    }
  }
}

Prepared bind_launch(const cl::CommandQueue& queue, cl::Kernel kernel, const KernelLaunch& launch) {
  const cl::Device device = queue.getInfo<CL_QUEUE_DEVICE>();
  const auto is_map = [](const KernelLaunch::Argument& it) { return !it.box.empty(); };
  if (!launch.cluster.empty() || launch.is_cooperative ||
      std::ranges::any_of(launch.arguments, is_map)) {
    throw std::runtime_error("clusters, cooperative launches and tensor maps need a .cu file");
  }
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
  std::map<std::string, std::string> numbers;
  for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i) {
    std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i);
    const std::string name = type.substr(0, type.find('*'));
    if (!numbers.contains(name)) numbers[name] = number_behind(device, source, name);
    if (!numbers[name].empty()) type.replace(0, name.size(), numbers[name]);
    compiled.parameter_types.push_back((is_local(kernel, i) ? "local " : "") + type);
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
