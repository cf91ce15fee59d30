#include "nvrtc.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <fstream>

namespace gpugauge::cuda {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

KernelImage compile_text(const std::string& text, const std::string& entry, int architecture = 80) {
  const std::string file = testing::TempDir() + std::to_string(getpid()) + " kernel.cu";
  std::ofstream(file) << text;
  const std::shared_ptr<void> removal(nullptr, [&](void*) { unlink(file.c_str()); });
  return compile_file({file, entry}, architecture);
}

TEST(Nvrtc, CompilesTheExamples) {
  const std::filesystem::path folder = GPUGAUGE_EXAMPLES;
  EXPECT_THAT(compile_file({folder / "softmax.cu", "softmax", {"-DBLOCK=64"}}, 80).parameter_types,
              ElementsAre("float const*", "float*", "int"));
  const KernelSource matmul{
      folder / "matmul.cu",
      "matmul",
      {"-DTHREADS_X=8", "-DTHREADS_Y=8", "-DROWS=2", "-DCOLS=2", "-DDEPTH=8"}};
  EXPECT_THAT(compile_file(matmul, 80).code, testing::StartsWith("\177ELF"));
}

TEST(Nvrtc, TakesATemplateInstanceAndTheHeadersThatNvccHas) {
  const std::string text = R"(#include <cuda_runtime.h>
#include <cuda_fp16.h>
#include <cuda_bf16.h>
#include <cooperative_groups.h>
#include <mma.h>
#include <cfloat>
#include <cmath>
#include <stdint.h>
namespace mine {
template <class T, int N> __global__ void fill(T* __restrict__ y, uint64_t n) {
  constexpr float lowest = -INFINITY;
  y[n] = fmaxf(lowest, N * FLT_EPSILON * M_PI);
}
})";
  EXPECT_THAT(compile_text(text, "mine::fill<__half, 2>").parameter_types,
              ElementsAre("__half*", "unsigned long long"));
}

TEST(Nvrtc, TakesWhatOrdinaryFilesUse) {
  const std::string text = R"(#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <cuda.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#ifndef __CUDA_ARCH_FEAT_SM90_ALL
#error "the fallback"
#endif
constexpr int twice(int n) { return 2 * n; }
constexpr int block = twice(64);
__global__ void plain(const __grid_constant__ CUtensorMap map, float* y, std::uint32_t n) {
  using Reduce = cub::BlockReduce<float, block>;
  __shared__ typename Reduce::TempStorage room;
  static_assert(std::is_same_v<decltype(std::exp(y[0])), float>);
  const float least = std::numeric_limits<float>::lowest();
  y[twice(n)] = Reduce(room).Sum(std::max(least, std::exp(y[threadIdx.x])));
})";
  EXPECT_THAT(compile_text(text, "plain", 90).parameter_types,
              ElementsAre("CUtensorMap_st", "float*", "unsigned int"));
}

TEST(Nvrtc, ReadsFilesAsWindowsEditorsSaveThem) {
  const std::string mark = "\xEF\xBB\xBF";
  const std::string header = std::to_string(getpid()) + "_neighbour.h";
  std::ofstream(testing::TempDir() + header) << mark << "#pragma once\r\nusing Real = float;\r\n";
  const std::string text = "#include \"" + header + "\"\r\n__global__ void one(Real* y) {}\r\n";
  EXPECT_THAT(compile_text(mark + text, "one").parameter_types, ElementsAre("float*"));
  EXPECT_THAT(compile_text(text, "one").parameter_types, ElementsAre("float*"));
  std::filesystem::remove(testing::TempDir() + header);
}

TEST(Nvrtc, GivesPtxForACardThatItDoesNotKnow) {
  EXPECT_THAT(compile_text(R"(extern "C" __global__ void empty() {})", "empty", 990).code,
              HasSubstr(".entry empty"));
}

TEST(Nvrtc, AnErrorNamesTheUsersLine) {
  EXPECT_THAT(
      [] { compile_text("\n__global__ void broken() { undeclared; }", "broken"); },
      ThrowsMessage<std::runtime_error>(AllOf(HasSubstr("kernel.cu(2)"), HasSubstr("undeclared"))));
}

}  // namespace
}  // namespace gpugauge::cuda
