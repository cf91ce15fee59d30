#include <cuda.h>

#include <array>
#include <future>
#include <mutex>

#include "buffers.hpp"
#include "loader.hpp"
#include "planner.hpp"

#define STOCKHAM_DRIVER(name) STOCKHAM_FUNCTION(find_in_driver, name)
#define STOCKHAM_CALL(name, ...) check(STOCKHAM_DRIVER(name)(__VA_ARGS__), #name)

namespace stockham {
namespace {

void* find_in_driver(const char* name) {
  return find_function(name, {"libcuda.so.1"}, "there is no NVIDIA driver for CUDA 12 or later");
}

void check(CUresult status, const char* call) {
  if (status == CUDA_SUCCESS) return;
  const char* words = nullptr;
  if (STOCKHAM_DRIVER(cuGetErrorString)(status, &words) != CUDA_SUCCESS) words = "unknown error";
  const std::string message = std::string(call) + ": " + words;
  if (status == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
  throw Error(message);
}

/// As in CUDA's runtime, a thread that has chosen no device gets the first.
CUcontext current_context() {
  STOCKHAM_CALL(cuInit, 0);
  CUcontext context = nullptr;
  STOCKHAM_CALL(cuCtxGetCurrent, &context);
  if (context == nullptr) {
    STOCKHAM_CALL(cuDevicePrimaryCtxRetain, &context, 0);
    STOCKHAM_CALL(cuCtxSetCurrent, context);
  }
  return context;
}

std::size_t attribute(CUdevice_attribute name) {
  current_context();
  CUdevice device = 0;
  STOCKHAM_CALL(cuCtxGetDevice, &device);
  int value = 0;
  STOCKHAM_CALL(cuDeviceGetAttribute, &value, name, device);
  return static_cast<std::size_t>(value);
}

/// Makes a context the thread's for a while.
class InContext {
 public:
  explicit InContext(CUcontext context) {
    CUcontext current = nullptr;
    STOCKHAM_CALL(cuCtxGetCurrent, &current);
    if (current == context) return;
    STOCKHAM_CALL(cuCtxPushCurrent, context);
    pop_ = STOCKHAM_DRIVER(cuCtxPopCurrent);
  }
  InContext(const InContext&) = delete;
  ~InContext() {
    CUcontext popped = nullptr;
    if (pop_ != nullptr) pop_(&popped);
  }

 private:
  decltype(&cuCtxPopCurrent) pop_ = nullptr;
};

/// Lets the thread allocate and free while a graph is being captured, which planning is no part of.
class BesideCapture {
 public:
  BesideCapture() { check(exchange_(&mode_), "cuThreadExchangeStreamCaptureMode"); }
  BesideCapture(const BesideCapture&) = delete;
  ~BesideCapture() { exchange_(&mode_); }

 private:
  decltype(&cuThreadExchangeStreamCaptureMode) exchange_ =
      STOCKHAM_DRIVER(cuThreadExchangeStreamCaptureMode);
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// Releases a handle of the current context in that context, whichever thread lets go of it last.
template <class Handle, class Release>
std::shared_ptr<Handle> owned(Handle* handle, Release release) {
  return {handle, [release, context = current_context()](Handle* last) {
            try {
              const InContext inside(context);
              release(last);
            } catch (const Error&) {
              return;  // the driver or the context has ended, and taken the handle with it
            }
          }};
}

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

std::shared_ptr<void> allocate(std::size_t size_bytes) {
  CUdeviceptr address = 0;
  STOCKHAM_CALL(cuMemAlloc, &address, size_bytes);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
  return owned(reinterpret_cast<void*>(address), [=](void*) { STOCKHAM_CALL(cuMemFree, address); });
}

/// On a stream of its own, so that it waits for none of the caller's work.
std::shared_ptr<void> upload(const std::vector<std::byte>& bytes) {
  std::shared_ptr<void> memory = allocate(bytes.size());
  CUstream stream = nullptr;
  STOCKHAM_CALL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  const auto owner = owned(stream, STOCKHAM_DRIVER(cuStreamDestroy));
  STOCKHAM_CALL(cuMemcpyHtoDAsync, address_of(memory.get()), bytes.data(), bytes.size(), stream);
  STOCKHAM_CALL(cuStreamSynchronize, stream);
  return memory;
}

struct LoadedLaunch {
  Launch launch;
  std::size_t shared_bytes = 0;
  std::shared_ptr<void> tables{};
  std::shared_ptr<CUmod_st> module{};
  CUfunction function = nullptr;
};

LoadedLaunch load(const Launch& launch, const Kernel& kernel, const std::string& code,
                  const Target& target) {
  LoadedLaunch loaded{launch, kernel.shared_bytes, upload(kernel.tables)};
  CUmodule module = nullptr;
  STOCKHAM_CALL(cuModuleLoadData, &module, code.data());
  loaded.module = owned(module, [](CUmodule last) {
    check(STOCKHAM_DRIVER(cuCtxSynchronize)(),
          "cuCtxSynchronize");  // its kernel may still be running
    STOCKHAM_CALL(cuModuleUnload, last);
  });
  STOCKHAM_CALL(cuModuleGetFunction, &loaded.function, module, "stockham");
  const auto set = [&](CUfunction_attribute name, std::size_t value) {
    STOCKHAM_CALL(cuFuncSetAttribute, loaded.function, name, static_cast<int>(value));
  };
  set(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, kernel.shared_bytes);
  if (launch.keeps_tables) {
    // What the blocks do not need stays first-level cache, where the tables live.
    const std::size_t block_bytes =
        kernel.shared_bytes + attribute(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
    const std::size_t percent =
        divide_up(100 * launch.resident_blocks() * block_bytes, target.unit_shared_bytes);
    set(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, std::min<std::size_t>(percent, 100));
  }
  return loaded;
}

Locations<std::nullptr_t> locate(const CudaBuffers& buffers) {
  const auto at = [](const void* buffer, std::size_t offset_bytes) -> Located<std::nullptr_t> {
    return {buffer != nullptr, nullptr, address_of(buffer) + offset_bytes};
  };
  return {at(buffers.input, buffers.input_offset_bytes),
          at(buffers.output, buffers.output_offset_bytes),
          at(buffers.filter, buffers.filter_offset_bytes),
          at(buffers.scratch, buffers.scratch_offset_bytes)};
}

void enqueue(const LoadedLaunch& loaded, CUstream stream, const Locations<std::nullptr_t>& arrays) {
  const Launch& launch = loaded.launch;
  const auto address = [&](std::size_t role) { return arrays[role].offset_bytes; };
  if (launch.fusion) {
    const std::size_t offset_bytes = launch.ring_offset_bytes(launch.stages.size() - 1);
    STOCKHAM_CALL(cuMemsetD8Async, address(Role::scratch) + offset_bytes, 0,
                  launch.progress_bytes(), stream);
  }
  std::array<CUdeviceptr, 9> values{address(launch.from.role),
                                    launch.from.offset_bytes,
                                    address(launch.to.role),
                                    launch.to.offset_bytes,
                                    address_of(loaded.tables.get()),
                                    address(Role::filter),
                                    0,
                                    address(Role::scratch),
                                    launch.units()};
  std::array<void*, values.size()> arguments{};
  for (std::size_t i = 0; i < values.size(); ++i) arguments[i] = &values[i];
  CUlaunchConfig config{};
  config.gridDimX = static_cast<unsigned>(launch.blocks());
  config.blockDimX = static_cast<unsigned>(launch.threads());
  config.gridDimY = config.gridDimZ = config.blockDimY = config.blockDimZ = 1;
  config.sharedMemBytes = static_cast<unsigned>(loaded.shared_bytes);
  config.hStream = stream;
  CUlaunchAttribute early{};
  early.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
  early.value.programmaticStreamSerializationAllowed = 1;
  config.attrs = &early;
  config.numAttrs = launch.starts_early ? 1 : 0;
  STOCKHAM_CALL(cuLaunchKernelEx, &config, loaded.function, arguments.data(), nullptr);
}

}  // namespace

int cuda_architecture() {
  return static_cast<int>(attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) * 10 +
                          attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
}

Target current_cuda_target() {
  // The clock is in kHz, and the bus moves its bits twice in each cycle.
  const std::size_t bytes_per_ns = attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE) *
                                   attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH) /
                                   4'000'000;
  const std::size_t units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  return cuda_target(
      cuda_architecture(),
      {.block_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
       .block_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
       .unit_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
       .units = units,
       .cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE),
       .unit_bytes_per_ns = std::max<std::size_t>(bytes_per_ns / units, 4)});
}

CudaRun load_on_cuda(const Recipe& recipe, const Target& target) {
  std::vector<std::future<std::pair<Kernel, std::string>>> compiling;
  compiling.reserve(recipe.launches.size());
  for (const Launch& launch : recipe.launches) {
    compiling.push_back(std::async(std::launch::async, [&, architecture = cuda_architecture()] {
      Kernel kernel = write_kernel(launch, target);
      std::string code = compile_with_nvrtc(kernel.source, architecture);
      return std::pair(std::move(kernel), std::move(code));
    }));
  }
  std::vector<LoadedLaunch> launches;
  for (std::size_t i = 0; i < compiling.size(); ++i) {
    const auto [kernel, code] = compiling[i].get();
    launches.push_back(load(recipe.launches[i], kernel, code, target));
  }
  return [launches, recipe](CUstream stream, const CudaBuffers& buffers) {
    const Locations<std::nullptr_t> arrays = locate(buffers);
    check_buffers(recipe, arrays);
    for (const LoadedLaunch& launch : launches) enqueue(launch, stream, arrays);
  };
}

struct CudaPlan::State {
  CUcontext context = current_context();
  CudaRun run{};
  std::shared_ptr<void> scratch{};
  /// Follows the latest run that uses that scratch space.
  std::shared_ptr<CUevent_st> scratch_is_free{};
  std::mutex turn{};
};

CudaPlan::CudaPlan(const Transform& transform, const Options& options)
    : state_(std::make_shared<State>()) {
  const BesideCapture beside_capture;
  const Target target = current_cuda_target();
  const auto [recipe, alternatives] = choose_recipe(transform, target, options);
  alternatives_ = alternatives;
  scratch_bytes_ = recipe.scratch_bytes();
  description_ = describe(recipe);
  if (scratch_bytes_ > 0 && !options.caller_gives_scratch) {
    state_->scratch = allocate(scratch_bytes_);
    CUevent event = nullptr;
    STOCKHAM_CALL(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    state_->scratch_is_free = owned(event, STOCKHAM_DRIVER(cuEventDestroy));
  }
  state_->run = load_on_cuda(recipe, target);
}

void CudaPlan::run(CUstream stream, CudaBuffers buffers) const {
  const InContext inside(state_->context);
  if (buffers.scratch != nullptr || !state_->scratch) return state_->run(stream, buffers);

  buffers.scratch = state_->scratch.get();
  buffers.scratch_offset_bytes = 0;
  // In a graph, the wait and the record become nodes, so that each launch of it takes its turn too.
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  STOCKHAM_CALL(cuStreamIsCapturing, stream, &capture);
  const bool is_captured = capture != CU_STREAM_CAPTURE_STATUS_NONE;
  CUevent event = state_->scratch_is_free.get();
  const std::lock_guard lock(state_->turn);
  STOCKHAM_CALL(cuStreamWaitEvent, stream, event, is_captured ? CU_EVENT_WAIT_EXTERNAL : 0);
  state_->run(stream, buffers);
  STOCKHAM_CALL(cuEventRecordWithFlags, event, stream, is_captured ? CU_EVENT_RECORD_EXTERNAL : 0);
}

}  // namespace stockham
