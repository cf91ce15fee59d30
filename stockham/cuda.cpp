#include <cuda.h>
#include <dlfcn.h>

#include <array>
#include <future>

#include "planner.hpp"

// The driver is loaded when it is first needed, so a program that links this starts without one.
// cuda.h renames some functions by macros, hence the two steps.
#define STOCKHAM_QUOTED(name) #name
#define STOCKHAM_DRIVER(name) driver_function<decltype(&(name))>(STOCKHAM_QUOTED(name))
#define STOCKHAM_CALL(name, ...) check(STOCKHAM_DRIVER(name)(__VA_ARGS__), #name)

namespace stockham {
namespace {

template <class Function>
Function driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* const function = driver == nullptr ? nullptr : dlsym(driver, name);
  if (function == nullptr) throw Unsupported("there is no NVIDIA driver for CUDA 12 or later");
  return reinterpret_cast<Function>(function);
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
CUdevice current_device() {
  STOCKHAM_CALL(cuInit, 0);
  CUcontext context = nullptr;
  STOCKHAM_CALL(cuCtxGetCurrent, &context);
  CUdevice device = 0;
  if (context == nullptr) {
    STOCKHAM_CALL(cuDevicePrimaryCtxRetain, &context, device);
    STOCKHAM_CALL(cuCtxSetCurrent, context);
  }
  STOCKHAM_CALL(cuCtxGetDevice, &device);
  return device;
}

std::size_t attribute(CUdevice_attribute name) {
  int value = 0;
  STOCKHAM_CALL(cuDeviceGetAttribute, &value, name, current_device());
  return static_cast<std::size_t>(value);
}

std::shared_ptr<void> allocate(std::size_t size_bytes) {
  CUdeviceptr address = 0;
  STOCKHAM_CALL(cuMemAlloc, &address, size_bytes);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are integers
  return {reinterpret_cast<void*>(address), [=](void*) { STOCKHAM_DRIVER(cuMemFree)(address); }};
}

CUdeviceptr address_of(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }

struct LoadedLaunch {
  Launch launch;
  std::size_t shared_bytes = 0;
  std::shared_ptr<void> tables{};
  std::shared_ptr<CUmod_st> module{};
  CUfunction function = nullptr;
};

LoadedLaunch load(const Launch& launch, const Kernel& kernel, const std::string& code,
                  const Target& target) {
  LoadedLaunch loaded{launch, kernel.shared_bytes, allocate(kernel.tables.size())};
  STOCKHAM_CALL(cuMemcpyHtoD, address_of(loaded.tables.get()), kernel.tables.data(),
                kernel.tables.size());
  CUmodule module = nullptr;
  STOCKHAM_CALL(cuModuleLoadData, &module, code.data());
  loaded.module.reset(module, STOCKHAM_DRIVER(cuModuleUnload));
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

void enqueue(const LoadedLaunch& loaded, CUstream stream, const CudaBuffers& buffers) {
  const Launch& launch = loaded.launch;
  if (launch.fusion) {
    const std::size_t offset_bytes = launch.ring_offset_bytes(launch.stages.size() - 1);
    STOCKHAM_CALL(cuMemsetD8Async, address_of(buffers.scratch) + offset_bytes, 0,
                  launch.progress_bytes(), stream);
  }
  const std::array<const void*, 3> places{buffers.input, buffers.output, buffers.scratch};
  std::array<CUdeviceptr, 8> values{address_of(places.at(launch.from.buffer)),
                                    launch.from.offset_bytes,
                                    address_of(places.at(launch.to.buffer)),
                                    launch.to.offset_bytes,
                                    address_of(loaded.tables.get()),
                                    address_of(buffers.filter),
                                    address_of(buffers.scratch),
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
  return cuda_target(
      cuda_architecture(),
      {.block_threads = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
       .block_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
       .unit_shared_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
       .units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
       .cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)});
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
  // A copy from pageable memory may return early, and the caller's stream need not wait for it.
  STOCKHAM_CALL(cuStreamSynchronize, nullptr);
  return [launches](CUstream stream, const CudaBuffers& buffers) {
    for (const LoadedLaunch& launch : launches) enqueue(launch, stream, buffers);
  };
}

struct CudaPlan::State {
  Recipe recipe;
  CudaRun run;
  std::shared_ptr<void> scratch;
};

CudaPlan::CudaPlan(const Transform& transform, const Options& options)
    : state_(std::make_shared<State>()) {
  const Target target = current_cuda_target();
  std::tie(state_->recipe, alternatives_) = choose_recipe(transform, target, options);
  scratch_bytes_ = state_->recipe.scratch_bytes;
  description_ = describe(state_->recipe);
  if (scratch_bytes_ > 0 && !options.caller_gives_scratch) {
    state_->scratch = allocate(scratch_bytes_);
  }
  state_->run = load_on_cuda(state_->recipe, target);
}

void CudaPlan::run(CUstream stream, CudaBuffers buffers) const {
  if (buffers.scratch == nullptr) buffers.scratch = state_->scratch.get();
  check_buffers(state_->recipe, buffers);
  const Stage& first = state_->recipe.launches.front().stages.front();
  const Stage& last = state_->recipe.launches.back().stages.back();
  if (address_of(buffers.input) % (2 * bytes_of(first.in.type)) != 0 ||
      address_of(buffers.filter) % (2 * bytes_of(first.in.type)) != 0 ||
      address_of(buffers.output) % (2 * bytes_of(last.out.type)) != 0 ||
      address_of(buffers.scratch) % first.complex_bytes() != 0) {
    throw std::invalid_argument("stockham: a buffer is not aligned to a complex number");
  }
  state_->run(stream, buffers);
}

}  // namespace stockham
