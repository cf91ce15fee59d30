#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <array>
#include <mutex>

#include "buffers.hpp"
#include "loader.hpp"
#include "planner.hpp"

#define STOCKHAM_CL(name) STOCKHAM_FUNCTION(find_in_opencl, name)
#define STOCKHAM_CALL(name, ...) check(STOCKHAM_CL(name)(__VA_ARGS__), #name)

namespace stockham {
namespace {

void* find_in_opencl(const char* name) {
  return find_function(name, {"libOpenCL.so.1"}, "OpenCL's loader, libOpenCL.so.1, was not found");
}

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

template <class Value>
Value device_info(cl_device_id device, cl_device_info name) {
  return info<Value>(STOCKHAM_CL(clGetDeviceInfo), device, name);
}

cl_device_id device_of(cl_command_queue queue) {
  return info<cl_device_id>(STOCKHAM_CL(clGetCommandQueueInfo), queue, CL_QUEUE_DEVICE);
}

cl_context context_of(cl_command_queue queue) {
  return info<cl_context>(STOCKHAM_CL(clGetCommandQueueInfo), queue, CL_QUEUE_CONTEXT);
}

std::shared_ptr<_cl_mem> allocate(cl_command_queue queue, std::size_t size_bytes, void* contents) {
  cl_context context = context_of(queue);
  cl_int status = CL_SUCCESS;
  cl_mem memory = STOCKHAM_CL(clCreateBuffer)(
      context, contents != nullptr ? CL_MEM_COPY_HOST_PTR : 0, size_bytes, contents, &status);
  check(status, "clCreateBuffer");
  return {memory, STOCKHAM_CL(clReleaseMemObject)};
}

/// The drivers keep compiled programs on disk themselves.
std::shared_ptr<_cl_kernel> compile(cl_context context, cl_device_id device, const char* source) {
  cl_int status = CL_SUCCESS;
  cl_program program =
      STOCKHAM_CL(clCreateProgramWithSource)(context, 1, &source, nullptr, &status);
  check(status, "clCreateProgramWithSource");
  const std::shared_ptr<_cl_program> owner(program, STOCKHAM_CL(clReleaseProgram));
  // Some drivers print a count of their warnings.
  status = STOCKHAM_CL(clBuildProgram)(program, 1, &device, "-cl-std=CL1.2 -w", nullptr, nullptr);
  std::size_t log_bytes = 0;
  STOCKHAM_CALL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr,
                &log_bytes);
  std::string log(log_bytes, '\0');
  STOCKHAM_CALL(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG, log_bytes, log.data(),
                nullptr);
  check(status, "clBuildProgram", "\n" + log);
  cl_kernel kernel = STOCKHAM_CL(clCreateKernel)(program, "stockham", &status);
  check(status, "clCreateKernel");
  return {kernel, STOCKHAM_CL(clReleaseKernel)};
}

/// Another driver for the same card, such as Mesa's, lacks its maker's extensions.
bool has_extension(cl_device_id device, const char* name) {
  std::size_t size_bytes = 0;
  STOCKHAM_CALL(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS, 0, nullptr, &size_bytes);
  std::string names(size_bytes, '\0');
  STOCKHAM_CALL(clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS, size_bytes, names.data(), nullptr);
  return names.find(name) != std::string::npos;
}

/// A compiled kernel cannot have the work-group that was planned.
class GroupTooLarge : public Unsupported {
 public:
  explicit GroupTooLarge(std::size_t most)
      : Unsupported("the kernel can have work-groups of only " + std::to_string(most)),
        most_threads(most) {}
  std::size_t most_threads;
};

void check_fit(cl_kernel kernel, cl_device_id device, std::size_t threads, const Target& target) {
  const auto used_bytes = info<cl_ulong>(STOCKHAM_CL(clGetKernelWorkGroupInfo), kernel, device,
                                         CL_KERNEL_LOCAL_MEM_SIZE);
  if (used_bytes > device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE)) {
    throw Unsupported("the kernel needs " + std::to_string(used_bytes) +
                      " bytes of local memory, more than the device has");
  }
  // NVIDIA's driver says 256 of any kernel, and yet compiles it for the size that it requires.
  const auto most_threads = info<std::size_t>(STOCKHAM_CL(clGetKernelWorkGroupInfo), kernel, device,
                                              CL_KERNEL_WORK_GROUP_SIZE);
  if (threads > most_threads && target.compiler != Compiler::nvidia_opencl) {
    throw GroupTooLarge(most_threads);
  }
}

Locations<cl_mem> locate(const OpenclBuffers& buffers) {
  const auto at = [](cl_mem buffer, std::size_t offset_bytes) -> Located<cl_mem> {
    return {buffer != nullptr, buffer, offset_bytes};
  };
  return {at(buffers.input, buffers.input_offset_bytes),
          at(buffers.output, buffers.output_offset_bytes),
          at(buffers.filter, buffers.filter_offset_bytes),
          at(buffers.scratch, buffers.scratch_offset_bytes)};
}

void check_sizes(const Recipe& recipe, const Locations<cl_mem>& arrays) {
  for (std::size_t role = 0; role < arrays.size(); ++role) {
    const std::size_t least_bytes = recipe.needs[role].bytes;
    if (least_bytes == 0) continue;
    const auto size_bytes =
        info<std::size_t>(STOCKHAM_CL(clGetMemObjectInfo), arrays[role].buffer, CL_MEM_SIZE);
    if (size_bytes - std::min(size_bytes, arrays[role].offset_bytes) < least_bytes) {
      throw std::invalid_argument(std::string("stockham: the ") + role_names[role] + " needs " +
                                  std::to_string(least_bytes) + " bytes after its offset");
    }
  }
}

struct LoadedLaunch {
  Launch launch;
  std::shared_ptr<_cl_kernel> kernel;
  std::shared_ptr<_cl_mem> tables;
};

void enqueue(const LoadedLaunch& loaded, cl_command_queue queue, const Locations<cl_mem>& arrays) {
  const Launch& launch = loaded.launch;
  cl_uint index = 0;
  const auto set = [&](auto value) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): a cl_mem is a pointer
    STOCKHAM_CALL(clSetKernelArg, loaded.kernel.get(), index++, sizeof(value), &value);
  };
  const auto set_place = [&](const Place& place) {
    set(arrays[place.role].buffer);
    set(cl_ulong{arrays[place.role].offset_bytes + place.offset_bytes});
  };
  set_place(launch.from);
  set_place(launch.to);
  set(loaded.tables.get());
  set_place({Role::filter});
  set(cl_mem{});
  set(cl_ulong{launch.units()});
  const std::size_t threads = launch.threads();
  const std::size_t all_threads = launch.blocks() * threads;
  STOCKHAM_CALL(clEnqueueNDRangeKernel, queue, loaded.kernel.get(), 1, nullptr, &all_threads,
                &threads, 0, nullptr, nullptr);
}

/// Makes the runs that share a scratch buffer take turns, whatever their queues.
class Turns {
 public:
  void begin(cl_command_queue queue) {
    if (!last_queue_ || last_queue_.get() == queue) return;
    // Another queue's event is reached only once that queue has been flushed.
    STOCKHAM_CALL(clFlush, last_queue_.get());
    cl_event event = last_end_.get();
    STOCKHAM_CALL(clEnqueueBarrierWithWaitList, queue, 1, &event, nullptr);
  }

  void end(cl_command_queue queue) {
    cl_event event = nullptr;
    STOCKHAM_CALL(clEnqueueMarkerWithWaitList, queue, 0, nullptr, &event);
    last_end_.reset(event, STOCKHAM_CL(clReleaseEvent));
    STOCKHAM_CALL(clRetainCommandQueue, queue);
    last_queue_.reset(queue, STOCKHAM_CL(clReleaseCommandQueue));
  }

 private:
  std::shared_ptr<_cl_command_queue> last_queue_;
  std::shared_ptr<_cl_event> last_end_;
};

}  // namespace

Target opencl_target(cl_command_queue queue) {
  cl_device_id device = device_of(queue);
  Target target{
      .compiler = Compiler::other_opencl,
      .block_threads = std::min<std::size_t>(
          1024, device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)),
      .block_shared_bytes = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
      .units = device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
      .cache_bytes = device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .is_cpu = device_info<cl_device_type>(device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU};
  if (has_extension(device, "cl_nv_device_attribute_query")) {
    const auto major = device_info<cl_uint>(device, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV);
    return nvidia_target(Compiler::nvidia_opencl, 10 * static_cast<int>(major), target);
  }
  if (!target.is_cpu && has_extension(device, "cl_amd_device_attribute_query")) {
    target.warp_threads = device_info<cl_uint>(device, CL_DEVICE_WAVEFRONT_WIDTH_AMD);
    return amd_target(target);
  }
  // PoCL's local memory follows the CPU's cache; one figure gives every CPU the same plans.
  if (target.is_cpu) {
    target.block_shared_bytes = std::min<std::size_t>(target.block_shared_bytes, 128U << 10U);
  }
  target.unit_shared_bytes = 2 * target.block_shared_bytes;  // OpenCL does not tell
  target.splits_exchanges = !target.is_cpu;
  return target;
}

OpenclRun load_on_opencl(cl_command_queue queue, const Recipe& recipe, const Target& target) {
  cl_device_id device = device_of(queue);
  std::vector<LoadedLaunch> launches;
  for (const Launch& launch : recipe.launches) {
    Kernel kernel = write_kernel(launch, target);
    const auto compiled = compile(context_of(queue), device, kernel.source.c_str());
    check_fit(compiled.get(), device, launch.threads(), target);
    launches.push_back(
        {launch, compiled, allocate(queue, kernel.tables.size(), kernel.tables.data())});
  }
  return [launches, recipe](cl_command_queue on, const OpenclBuffers& buffers) {
    const Locations<cl_mem> arrays = locate(buffers);
    check_buffers(recipe, arrays);
    check_sizes(recipe, arrays);
    for (const LoadedLaunch& launch : launches) enqueue(launch, on, arrays);
  };
}

struct OpenclPlan::State {
  OpenclRun run;
  std::shared_ptr<_cl_mem> scratch;
  Turns turns;
  /// Guards those, and a kernel's arguments from when they are set until it is enqueued.
  std::mutex mutex;
};

OpenclPlan::OpenclPlan(cl_command_queue queue, const Transform& transform, const Options& options)
    : state_(std::make_shared<State>()) {
  if (transform.type == Type::f64 &&
      device_info<cl_device_fp_config>(device_of(queue), CL_DEVICE_DOUBLE_FP_CONFIG) == 0) {
    throw Unsupported("the device has no double precision");
  }
  for (Target target = opencl_target(queue); !state_->run;) {
    const auto [recipe, alternatives] = choose_recipe(transform, target, options);
    alternatives_ = alternatives;
    scratch_bytes_ = recipe.scratch_bytes();
    description_ = describe(recipe);
    try {
      state_->run = load_on_opencl(queue, recipe, target);
    } catch (const GroupTooLarge& limit) {
      target.block_threads = limit.most_threads;
    }
  }
  if (scratch_bytes_ > 0 && !options.caller_gives_scratch) {
    state_->scratch = allocate(queue, scratch_bytes_, nullptr);
  }
}

void OpenclPlan::run(cl_command_queue queue, OpenclBuffers buffers) const {
  const auto properties = info<cl_command_queue_properties>(STOCKHAM_CL(clGetCommandQueueInfo),
                                                            queue, CL_QUEUE_PROPERTIES);
  if ((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    throw Unsupported("the queue is out of order");
  }
  const std::lock_guard lock(state_->mutex);
  if (buffers.scratch != nullptr || !state_->scratch) return state_->run(queue, buffers);

  buffers.scratch = state_->scratch.get();
  buffers.scratch_offset_bytes = 0;
  state_->turns.begin(queue);
  state_->run(queue, buffers);
  state_->turns.end(queue);
}

}  // namespace stockham
