#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <array>
#include <mutex>

#include "planner.hpp"

namespace stockham {
namespace {

constexpr cl_uint nvidia_vendor_id = 0x10DE;

void check(cl_int status, const char* call, const std::string& log = "") {
  if (status == CL_SUCCESS) return;
  const std::string message = call + (" failed with OpenCL status " + std::to_string(status)) + log;
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw OutOfMemory(message);
  }
  throw Error(message);
}

/// Calls one of the clGet…Info functions. Some values are handles, whose size is a pointer's.
template <class Value, class Query, class... Subject>
Value info(Query query, Subject... subject) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression)
  check(query(subject..., sizeof(Value), &value, nullptr), "a query");
  return value;
}

cl_device_id device_of(cl_command_queue queue) {
  return info<cl_device_id>(clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
}

cl_context context_of(cl_command_queue queue) {
  return info<cl_context>(clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
}

std::shared_ptr<_cl_mem> allocate(cl_command_queue queue, std::size_t size_bytes, void* contents) {
  cl_context context = context_of(queue);
  cl_int status = CL_SUCCESS;
  cl_mem memory = clCreateBuffer(context, contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0,
                                 size_bytes, contents, &status);
  check(status, "clCreateBuffer");
  return {memory, clReleaseMemObject};
}

/// The drivers keep compiled programs on disk themselves.
std::shared_ptr<_cl_kernel> compile(cl_context context, cl_device_id device, const char* source) {
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(status, "clCreateProgramWithSource");
  const std::shared_ptr<_cl_program> owner(program, clReleaseProgram);
  status = clBuildProgram(program, 1, &device, "-cl-std=CL1.2 -w", nullptr, nullptr);
  std::size_t log_bytes = 0;
  check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &log_bytes),
        "clGetProgramBuildInfo");
  std::string log(log_bytes, '\0');
  check(
      clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, log_bytes, log.data(), nullptr),
      "clGetProgramBuildInfo");
  check(status, "clBuildProgram", "\n" + log);
  cl_kernel kernel = clCreateKernel(program, "stockham", &status);
  check(status, "clCreateKernel");
  return {kernel, clReleaseKernel};
}

void check_size(const std::string& name, cl_mem buffer, std::size_t least_bytes) {
  if (least_bytes > 0 && info<std::size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) < least_bytes) {
    throw std::invalid_argument("stockham: the " + name + " needs " + std::to_string(least_bytes) +
                                " bytes");
  }
}

struct LoadedLaunch {
  Launch launch;
  std::shared_ptr<_cl_kernel> kernel;
  std::shared_ptr<_cl_mem> tables;
};

void enqueue(const LoadedLaunch& loaded, cl_command_queue queue, const OpenclBuffers& buffers) {
  const Launch& launch = loaded.launch;
  const std::array places{buffers.input, buffers.output, buffers.scratch};
  cl_uint index = 0;
  const auto set = [&](auto... values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a cl_mem is a pointer
    (check(clSetKernelArg(loaded.kernel.get(), index++, sizeof(values), &values), "clSetKernelArg"),
     ...);
  };
  set(places.at(launch.from.buffer), cl_ulong{launch.from.offset_bytes},
      places.at(launch.to.buffer), cl_ulong{launch.to.offset_bytes}, loaded.tables.get(),
      buffers.filter, cl_mem{}, cl_ulong{launch.units()});
  const std::size_t threads = launch.threads();
  const std::size_t all_threads = launch.blocks() * threads;
  check(clEnqueueNDRangeKernel(queue, loaded.kernel.get(), 1, nullptr, &all_threads, &threads, 0,
                               nullptr, nullptr),
        "clEnqueueNDRangeKernel");
}

}  // namespace

Target opencl_target(cl_command_queue queue) {
  cl_device_id device = device_of(queue);
  const std::size_t local_bytes = info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE);
  const bool is_cpu =
      info<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  const bool is_nvidia =
      info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) == nvidia_vendor_id;
  const std::size_t units = info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  // PoCL's local memory follows the CPU's cache; one figure gives every CPU the same plans.
  const std::size_t block_bytes =
      std::min<std::size_t>(local_bytes, is_cpu ? 128U << 10U : local_bytes);
  return {
      .language = Language::opencl,
      .block_threads = std::min<std::size_t>(
          1024, info<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .block_shared_bytes = block_bytes,
      // OpenCL does not tell. NVIDIA gives a work-group only part of what there is.
      .unit_shared_bytes = block_bytes * (is_nvidia ? 4 : 2),
      .units = units,
      // NVIDIA reports its first-level caches, and has at least this much of L2 on recent cards.
      .cache_bytes = is_nvidia
                         ? units * (256U << 10U)
                         : info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .is_cpu = is_cpu,
      .splits_exchanges = !is_cpu,
      .has_cache_hints = is_nvidia && info<cl_uint>(clGetDeviceInfo, device,
                                                    CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) >= 7,
      .has_prefetch = is_nvidia,
      .has_accurate_native_log2 = is_nvidia};
}

OpenclRun load_on_opencl(cl_command_queue queue, const Recipe& recipe, const Target& target) {
  cl_device_id device = device_of(queue);
  std::vector<LoadedLaunch> launches;
  for (const Launch& launch : recipe.launches) {
    Kernel kernel = write_kernel(launch, target);
    const auto compiled = compile(context_of(queue), device, kernel.source.c_str());
    const auto used_bytes =
        info<cl_ulong>(clGetKernelWorkGroupInfo, compiled.get(), device, CL_KERNEL_LOCAL_MEM_SIZE);
    if (used_bytes > info<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE)) {
      throw Unsupported("the kernel needs " + std::to_string(used_bytes) +
                        " bytes of local memory, more than the device has");
    }
    launches.push_back(
        {launch, compiled, allocate(queue, kernel.tables.size(), kernel.tables.data())});
  }
  return [launches](cl_command_queue on, const OpenclBuffers& buffers) {
    for (const LoadedLaunch& launch : launches) enqueue(launch, on, buffers);
  };
}

struct OpenclPlan::State {
  Recipe recipe;
  OpenclRun run;
  std::shared_ptr<_cl_mem> scratch;
  /// A kernel holds its arguments from when they are set until it is enqueued.
  std::mutex arguments;
};

OpenclPlan::OpenclPlan(cl_command_queue queue, const Transform& transform, const Options& options)
    : state_(std::make_shared<State>()) {
  if (transform.type == Type::f64 && info<cl_device_fp_config>(clGetDeviceInfo, device_of(queue),
                                                               CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    throw Unsupported("the device has no double precision");
  }
  const Target target = opencl_target(queue);
  std::tie(state_->recipe, alternatives_) = choose_recipe(transform, target, options);
  scratch_bytes_ = state_->recipe.scratch_bytes;
  description_ = describe(state_->recipe);
  if (scratch_bytes_ > 0 && !options.caller_gives_scratch) {
    state_->scratch = allocate(queue, scratch_bytes_, nullptr);
  }
  state_->run = load_on_opencl(queue, state_->recipe, target);
}

void OpenclPlan::run(cl_command_queue queue, OpenclBuffers buffers) const {
  const Recipe& recipe = state_->recipe;
  if (buffers.scratch == nullptr) buffers.scratch = state_->scratch.get();
  check_buffers(recipe, {buffers.input, buffers.output, buffers.filter, buffers.scratch});
  check_size("input", buffers.input, recipe.input_bytes);
  check_size("output", buffers.output, recipe.output_bytes);
  check_size("filter", buffers.filter, recipe.filter_bytes);
  check_size("scratch", buffers.scratch, recipe.scratch_bytes);
  const auto properties =
      info<cl_command_queue_properties>(clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw Unsupported("the queue is out of order");
  }
  const std::lock_guard lock(state_->arguments);
  state_->run(queue, buffers);
}

}  // namespace stockham
