// Compiles and launches the .cu files of bench files.

#include <cuda.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>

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

/// The driver's axes start with the fastest, and ours with the slowest.
std::vector<std::byte> tensor_map_of(const KernelLaunch::Argument& argument) {
  const BufferSpec& spec = *argument.buffer.spec;
  const std::size_t rank = spec.shape.size();
  const std::size_t element_bytes = spec.type.value_or(types::u8).size_bytes();
  constexpr std::array<std::size_t, 4> swizzles{0, 32, 64, 128};
  const auto* swizzle = std::ranges::find(swizzles, argument.swizzle_bytes);
  if (rank != argument.box.size() || swizzle == swizzles.end() ||
      (!spec.strides.empty() && spec.strides.back() != 1)) {
    throw std::runtime_error(fmt::format(
        "a tensor map of {} needs a box of {} extents, a swizzle of 0, 32, 64 or 128, and a last "
        "axis of stride 1",
        spec.name, rank));
  }
  const std::vector<cuuint64_t> extents(spec.shape.rbegin(), spec.shape.rend());
  const std::vector<cuuint32_t> box(argument.box.rbegin(), argument.box.rend());
  const std::vector<cuuint32_t> steps(rank, 1);
  std::vector<cuuint64_t> strides_bytes(rank);
  for (std::size_t axis = 0, dense = 1; axis + 1 < rank; ++axis) {
    dense *= extents[axis];
    strides_bytes[axis] =
        element_bytes * (spec.strides.empty() ? dense : spec.strides[rank - 2 - axis]);
  }
  // A copy needs only the size, and a reduction the type too.
  static const std::map<std::string_view, CUtensorMapDataType> known{
      {types::f16.name, CU_TENSOR_MAP_DATA_TYPE_FLOAT16},
      {types::bf16.name, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16},
      {types::f32.name, CU_TENSOR_MAP_DATA_TYPE_FLOAT32},
      {types::f64.name, CU_TENSOR_MAP_DATA_TYPE_FLOAT64},
      {types::i32.name, CU_TENSOR_MAP_DATA_TYPE_INT32},
      {types::i64.name, CU_TENSOR_MAP_DATA_TYPE_INT64}};
  static const std::map<std::size_t, CUtensorMapDataType> by_size{
      {1, CU_TENSOR_MAP_DATA_TYPE_UINT8},
      {2, CU_TENSOR_MAP_DATA_TYPE_UINT16},
      {4, CU_TENSOR_MAP_DATA_TYPE_UINT32},
      {8, CU_TENSOR_MAP_DATA_TYPE_UINT64}};
  if (!by_size.contains(element_bytes)) {
    throw std::runtime_error("a tensor map's elements have 8 bytes at most");
  }
  const auto type = known.find(spec.type.value_or(types::u8).name);
  CUtensorMap map{};
  check_driver(
      cuTensorMapEncodeTiled(&map, type != known.end() ? type->second : by_size.at(element_bytes),
                             static_cast<cuuint32_t>(rank), argument.buffer.as<void>(),
                             extents.data(), strides_bytes.data(), box.data(), steps.data(),
                             CU_TENSOR_MAP_INTERLEAVE_NONE,
                             static_cast<CUtensorMapSwizzle>(swizzle - swizzles.begin()),
                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
      fmt::format(
          "the tensor map of {} (its rows and its box's must be multiples of 16 bytes, a box "
          "at most 256 long, and its rows no wider than the swizzle)",
          spec.name));
  const auto bytes = std::as_bytes(std::span(&map, 1));
  return {bytes.begin(), bytes.end()};
}

/// A struct may end in padding that the value lacks. Drivers before CUDA 12.4 cannot tell the size.
void require_fitting_size(CUfunction function, std::size_t index, std::size_t given_bytes) {
  void* found = nullptr;
  if (cuGetProcAddress("cuFuncGetParamInfo", &found, 12040, 0, nullptr) != CUDA_SUCCESS ||
      found == nullptr) {
    return;
  }
  std::size_t offset = 0;
  std::size_t size_bytes = 0;
  using GetInfo = CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*);
  check_driver(reinterpret_cast<GetInfo>(found)(function, index, &offset, &size_bytes),
               "cuFuncGetParamInfo");
  if (given_bytes <= size_bytes && (2 * given_bytes > size_bytes || given_bytes == 1)) return;
  throw std::runtime_error(fmt::format("argument {} has {} bytes, but the kernel takes {} there",
                                       index + 1, given_bytes, size_bytes));
}

std::vector<CUlaunchAttribute> attributes_of(const KernelLaunch& launch) {
  std::vector<CUlaunchAttribute> attributes;
  if (!launch.cluster.empty()) {
    const auto [x, y, z] = three_extents(launch.cluster);
    attributes.emplace_back().id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION;
    attributes.back().value.clusterDim = {x, y, z};
  }
  if (launch.is_cooperative) {
    attributes.emplace_back().id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE;
    attributes.back().value.cooperative = 1;
  }
  return attributes;
}

class Launch {
 public:
  Launch(cudaStream_t stream, const KernelImage& image, const KernelLaunch& launch)
      : stream_(stream),
        grid_(three_extents(launch.grid)),
        block_(three_extents(launch.block)),
        shared_bytes_(static_cast<int>(std::min<std::size_t>(launch.shared_bytes, INT32_MAX))),
        arguments_(launch.arguments),
        attributes_(attributes_of(launch)) {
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
    if (!launch.cluster.empty()) {
      check_driver(
          cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
          "asking for clusters");
    }
    for (KernelLaunch::Argument& argument : arguments_) {
      if (!argument.box.empty()) {
        argument.value = tensor_map_of(argument);
      } else if (void* address = argument.buffer.as<void>()) {
        argument.value.resize(sizeof(address));
        std::memcpy(argument.value.data(), &address, sizeof(address));
      }
      require_fitting_size(function_, values_.size(), argument.value.size());
      // The driver reads as many bytes as the parameter has, and a struct may have more than these.
      constexpr std::size_t most_parameter_bytes = 32768;
      argument.value.resize(most_parameter_bytes);
      values_.push_back(argument.value.data());
    }
  }

  void enqueue() {
    const CUlaunchConfig config{grid_[0],
                                grid_[1],
                                grid_[2],
                                block_[0],
                                block_[1],
                                block_[2],
                                static_cast<unsigned>(shared_bytes_),
                                stream_,
                                attributes_.data(),
                                static_cast<unsigned>(attributes_.size())};
    check_driver(cuLaunchKernelEx(&config, function_, values_.data(), nullptr), "the launch");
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
  std::vector<CUlaunchAttribute> attributes_;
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
