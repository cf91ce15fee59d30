// Compiles and launches the .cu files of bench files.

#include <cuda.h>
#include <fmt/core.h>

#include <array>
#include <cstring>

#include "gpugauge/cuda.hpp"
#include "nvrtc.hpp"

namespace gpugauge::cuda {
namespace {

void check_driver(CUresult status, const std::string& action) {
  if (status == CUDA_SUCCESS) return;
  const char* words = nullptr;
  if (cuGetErrorString(status, &words) != CUDA_SUCCESS) words = "unknown error";
  const std::string message = fmt::format("{} failed: {}", action, words);
  if (status == CUDA_ERROR_OUT_OF_MEMORY) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

std::array<unsigned, 3> three_extents(const std::vector<std::size_t>& extents) {
  std::array<unsigned, 3> all{1, 1, 1};
  for (std::size_t i = 0; i < extents.size(); ++i) {
    if (!std::in_range<int>(extents[i])) {
      throw std::runtime_error(fmt::format("a grid or a block cannot be {} long", extents[i]));
    }
    all.at(i) = static_cast<unsigned>(extents[i]);
  }
  return all;
}

class Launch {
 public:
  Launch(cudaStream_t stream, const KernelImage& image, const KernelLaunch& launch)
      : stream_(stream),
        grid_(three_extents(launch.grid)),
        block_(three_extents(launch.block)),
        shared_bytes_(static_cast<int>(std::min<std::size_t>(launch.shared_bytes, INT32_MAX))),
        arguments_(launch.arguments) {
    CUmodule module = nullptr;
    check_driver(cuModuleLoadData(&module, image.code.data()), "loading the kernel");
    module_ = {module, cuModuleUnload};
    check_driver(cuModuleGetFunction(&function_, module, image.symbol.c_str()),
                 "finding the kernel");
    check_driver(cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    shared_bytes_),
                 fmt::format("asking for {} bytes of shared memory", launch.shared_bytes));
    const std::size_t threads = std::size_t{1} * block_[0] * block_[1] * block_[2];
    if (const int most = attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
        std::cmp_greater(threads, most)) {
      throw std::runtime_error(
          fmt::format("a block has {} threads, and this kernel allows {}", threads, most));
    }
    for (KernelLaunch::Argument& argument : arguments_) {
      // The driver reads as many bytes as the parameter has, and a struct may have more than these.
      constexpr std::size_t most_parameter_bytes = 32768;
      argument.value.resize(most_parameter_bytes);
      if (void* address = argument.buffer.as<void>()) {
        std::memcpy(argument.value.data(), &address, sizeof(address));
      }
      values_.push_back(argument.value.data());
    }
  }

  void enqueue() {
    check_driver(
        cuLaunchKernel(function_, grid_[0], grid_[1], grid_[2], block_[0], block_[1], block_[2],
                       static_cast<unsigned>(shared_bytes_), stream_, values_.data(), nullptr),
        "the launch");
  }

  [[nodiscard]] std::string resources() const {
    return fmt::format("{} registers, {} B spills and stack, {} B shared",
                       attribute(CU_FUNC_ATTRIBUTE_NUM_REGS),
                       attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES),
                       attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) + shared_bytes_);
  }

 private:
  [[nodiscard]] int attribute(CUfunction_attribute name) const {
    int value = 0;
    check_driver(cuFuncGetAttribute(&value, name, function_), "cuFuncGetAttribute");
    return value;
  }

  cudaStream_t stream_;
  std::array<unsigned, 3> grid_;
  std::array<unsigned, 3> block_;
  int shared_bytes_;
  std::vector<KernelLaunch::Argument> arguments_;
  std::vector<void*> values_;
  std::shared_ptr<CUmod_st> module_;
  CUfunction function_ = nullptr;
};

CompiledKernel compile_for(gpugauge::Device& any_device, const KernelSource& source) {
  const auto& device = static_cast<const Device&>(any_device);
  const KernelImage image =
      compile_file(source, device.properties().major * 10 + device.properties().minor);
  return {image.parameter_types, [stream = device.stream(), image](const KernelLaunch& described) {
            const auto launch = std::make_shared<Launch>(stream, image, described);
            Prepared prepared = [launch] { launch->enqueue(); };
            prepared.plan = launch->resources();
            return prepared;
          }};
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) { registry.add(gpugauge::Compiler{"cuda", gpugauge::cuda::compile_for}); }
