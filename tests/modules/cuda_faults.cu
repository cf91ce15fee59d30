// Plain copies of 32-bit words, each with a fault that only a GPU can have.
#include <thread>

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

__global__ void wide(const Word* from, Word* to, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) to[i] = from[i];
}

__global__ void think_unless_known(const Word* from, Word* key) {
  constexpr long long cycles = 100'000;
  for (const long long start = clock64(); *key != *from && clock64() - start < cycles;) {
  }
  *key = *from;
}

std::shared_ptr<CUstream_st> independent_stream() {
  cudaStream_t stream = nullptr;
  GPUGAUGE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

/// `bind` makes the work from the stream, the source, the destination and the count.
template <class Bind>
Implementation copy_as(const char* name, Bind bind) {
  return cuda::implementation(
      "copy", name, "for the harness's tests",
      [=](cuda::Device& device, const Params& params, Buffers buffers) -> Enqueue {
        const copy::Task task = copy::task_of(params);
        if (task.op != copy::Op::copy || task.is_u64) throw Unsupported("only copy on u32");
        return bind(device.stream(), buffers[copy::values_buffer].as<Word>(),
                    buffers[copy::output_buffer].as<Word>(), task.n);
      });
}

Implementation copy_by(const char* name, Kernel kernel) {
  return copy_as(name, [=](cudaStream_t timed, const Word* from, Word* to, std::size_t n) {
    return [=] {
      kernel<<<1, block_threads, 0, timed>>>(from, to, n);
      GPUGAUGE_CUDA(cudaGetLastError());
    };
  });
}

void launch_wide(cudaStream_t stream, const Word* from, Word* to, std::size_t n) {
  wide<<<blocks_for(n, block_threads), block_threads, 0, stream>>>(from, to, n);
  GPUGAUGE_CUDA(cudaGetLastError());
}

Implementation on_side_stream(const char* name, bool forks, bool joins) {
  return copy_as(name, [=](cudaStream_t timed, const Word* from, Word* to, std::size_t n) {
    cudaEvent_t created = nullptr;
    GPUGAUGE_CUDA(cudaEventCreateWithFlags(&created, cudaEventDisableTiming));
    return [=, side = independent_stream(),
            event = std::shared_ptr<CUevent_st>(created, cudaEventDestroy)] {
      const auto follow = [&](cudaStream_t later, cudaStream_t earlier) {
        GPUGAUGE_CUDA(cudaEventRecord(event.get(), earlier));
        GPUGAUGE_CUDA(cudaStreamWaitEvent(later, event.get()));
      };
      if (forks) follow(side.get(), timed);
      launch_wide(side.get(), from, to, n);
      if (joins) follow(timed, side.get());
    };
  });
}

Implementation from_host_thread() {
  return copy_as("host-thread", [](cudaStream_t timed, const Word* from, Word* to, std::size_t n) {
    return [=, thread = std::make_shared<std::jthread>()] {
      *thread = std::jthread(launch_wide, timed, from, to, n);
    };
  });
}

/// Keeps the answer of its first call, and copies that out.
Implementation replaying() {
  return copy_as("replays", [](cudaStream_t timed, const Word* from, Word* to, std::size_t n) {
    Word* kept = nullptr;
    GPUGAUGE_CUDA(cudaMalloc(&kept, n * sizeof(Word)));
    return [=, first = std::shared_ptr<Word>(kept, cudaFree), calls = 0]() mutable {
      if (calls++ == 0) launch_wide(timed, from, first.get(), n);
      launch_wide(timed, first.get(), to, n);
    };
  });
}

/// Knows an input by its first word, and is far slower on one that it does not know.
Implementation remembering() {
  return copy_as("remembers", [](cudaStream_t timed, const Word* from, Word* to, std::size_t n) {
    Word* kept = nullptr;
    GPUGAUGE_CUDA(cudaMalloc(&kept, sizeof(Word)));
    return [=, key = std::shared_ptr<Word>(kept, cudaFree)] {
      think_unless_known<<<1, 1, 0, timed>>>(from, key.get());
      launch_wide(timed, from, to, n);
    };
  });
}

Implementation wrong_once() {
  return copy_as("wrong-once", [](cudaStream_t timed, const Word* from, Word* to, std::size_t n) {
    return [=, calls = 0]() mutable { launch_wide(timed, from, to, ++calls == 13 ? n - 1 : n); };
  });
}

}  // namespace
}  // namespace gpugauge::planted

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::planted;
  registry.add(copy_by("illegal-address", illegal_address));
  registry.add(copy_by("right", right));
  registry.add(on_side_stream("side-free", false, false));
  registry.add(on_side_stream("side-forked", true, false));
  registry.add(on_side_stream("side-joined-only", false, true));
  registry.add(on_side_stream("side-proper", true, true));
  registry.add(from_host_thread());
  registry.add(replaying());
  registry.add(remembering());
  registry.add(wrong_once());
  registry.add(copy_by("reads-past", reads_past));
  registry.add(copy_by("races", races));
}
