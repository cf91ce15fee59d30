// The kernels with which the harness times, evicts, poisons, hashes and finds a device's ceilings.
#pragma once

#include <cstddef>
#include <cstdint>

#include "thread_number.cuh"

namespace gpugauge::cuda::tools {

inline constexpr unsigned block_threads = 256;
inline constexpr int probe_chains = 8;
inline constexpr int probe_steps = 4096;

__device__ inline std::uint64_t wall_clock_ns() {
  std::uint64_t now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void empty() {}

// Ends by itself. A kernel that waited for the host would deadlock when the host loads a module.
__global__ void busy(long long cycles, std::uint64_t* elapsed_ns) {
  const std::uint64_t start_ns = wall_clock_ns();
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  *elapsed_ns = wall_clock_ns() - start_ns;
}

// Short blocks, in waves that fill the device. Only a stream of higher priority gets in between.
__global__ void occupy(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

__global__ void fill(std::uint32_t* words, std::size_t count, std::uint32_t word) {
  for (std::size_t i = thread_number(); i < count; i += std::size_t{gridDim.x} * blockDim.x) {
    words[i] = word;
  }
}

// Adds a term for each word, mixed with its position, so a word that changes or moves alters the
// total. One read of the buffer bounds it.
__global__ void digest(const std::uint32_t* __restrict__ words, std::size_t count,
                       unsigned long long salt, unsigned long long* total) {
  unsigned long long sum = 0;
#pragma unroll 8
  for (std::size_t i = thread_number(); i < count; i += std::size_t{gridDim.x} * blockDim.x) {
    unsigned long long term = ((i << 32U | words[i]) + salt) * 0xBF58476D1CE4E5B9;
    term = (term ^ (term >> 29U)) * 0x94D049BB133111EB;
    sum += term ^ (term >> 32U);
  }
  for (int reach = warpSize / 2; reach > 0; reach /= 2) sum += __shfl_down_sync(~0U, sum, reach);
  if (threadIdx.x % warpSize == 0) atomicAdd(total, sum);
}

// The buffer holds zeros, so nothing is written, but the compiler cannot know that.
__global__ void read_all(uint4* zeros) {
  const uint4 value = zeros[thread_number()];
  if ((value.x | value.y | value.z | value.w) != 0) zeros[0] = value;
}

__global__ void copy(const uint4* __restrict__ from, uint4* __restrict__ to) {
  to[thread_number()] = from[thread_number()];
}

template <class Real>
__global__ void multiply_and_add(Real factor, Real* never_written) {
  Real sums[probe_chains];
  for (int chain = 0; chain < probe_chains; ++chain) sums[chain] = threadIdx.x + chain;
#pragma unroll 32
  for (int step = 0; step < probe_steps; ++step) {
    for (Real& sum : sums) sum = fma(sum, factor, Real{1});
  }
  Real total = 0;
  for (const Real sum : sums) total += sum;
  if (total < 0) *never_written = total;
}

}  // namespace gpugauge::cuda::tools
