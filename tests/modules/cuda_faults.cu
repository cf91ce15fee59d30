// Plain copies of 32-bit words, each with a fault that only a GPU can have.
#include "gpugauge/cuda.hpp"
#include "workloads/copy.hpp"

namespace gpugauge::planted {
namespace {

using Word = std::uint32_t;
using Kernel = void (*)(const Word*, Word*, std::size_t);
constexpr unsigned block_threads = 128;

__device__ void copy_all(const Word* from, Word* to, std::size_t n) {
  for (std::size_t i = threadIdx.x; i < n; i += block_threads) to[i] = from[i];
}

__global__ void right(const Word* from, Word* to, std::size_t n) { copy_all(from, to, n); }

__global__ void illegal_address(const Word* from, Word* to, std::size_t n) {
  copy_all(from, to, n);
  to[std::size_t{1} << 44U] = 0;
}

/// Its output is right, so only a memory checker can tell.
__global__ void reads_past(const Word* from, Word* to, std::size_t n) {
  copy_all(from, to, n);
  if (static_cast<const volatile Word*>(from)[n] == 0x12345678) to[0] = 0;
}

/// Its output is right, so only a race checker can tell.
__global__ void races(const Word* from, Word* to, std::size_t n) {
  __shared__ volatile Word slots[block_threads];
  copy_all(from, to, n);
  slots[threadIdx.x] = threadIdx.x;
  if (slots[block_threads - 1 - threadIdx.x] == 0x12345678) to[0] = 0;
}

__global__ void slow(const Word* from, Word* to, std::size_t n) {
  constexpr long long cycles = 4'000'000;
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  copy_all(from, to, n);
}

std::shared_ptr<CUstream_st> independent_stream() {
  cudaStream_t stream = nullptr;
  GPUGAUGE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

Implementation copy_by(const char* name, Kernel kernel, bool on_another_stream = false) {
  return cuda::implementation(
      "copy", name, "for the harness's tests",
      [=](cuda::Device& device, const Params& params, Buffers buffers) -> Enqueue {
        const copy::Task task = copy::task_of(params);
        if (task.op != copy::Op::copy || task.is_u64) throw Unsupported("only copy on u32");
        const Word* from = buffers[copy::values_buffer].as<Word>();
        Word* to = buffers[copy::output_buffer].as<Word>();
        const auto other = on_another_stream ? independent_stream() : nullptr;
        return [=, own = device.stream()] {
          kernel<<<1, block_threads, 0, other ? other.get() : own>>>(from, to, task.n);
          GPUGAUGE_CUDA(cudaGetLastError());
        };
      });
}

}  // namespace
}  // namespace gpugauge::planted

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::planted;
  registry.add(copy_by("illegal-address", illegal_address));
  registry.add(copy_by("right", right));
  registry.add(copy_by("slow", slow));
  registry.add(copy_by("other-stream", slow, /*on_another_stream=*/true));
  registry.add(copy_by("reads-past", reads_past));
  registry.add(copy_by("races", races));
}
