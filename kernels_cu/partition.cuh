// One pass of the scatter's partition by key. A block counts its tile's entries by bin, reserves
// room in each bin with one global atomic, and lines the entries up in shared memory, so that they
// leave in runs. Blocks never wait for each other, and the order within a bin is left to chance. A
// pass is bound by memory bandwidth.

#pragma once

#include "common/partition.hpp"

namespace gpugauge {

using plan::block_threads;

/// The sum of `value` over the block's earlier threads; `total` gets the sum over all.
/// A barrier must lie between two calls.
__device__ inline std::uint32_t sum_before(std::uint32_t value, std::uint32_t& total) {
  constexpr std::uint32_t warps = block_threads / 32;
  // Aligned, or the compiler's wide loads take in a neighbour that another thread is writing.
  __shared__ alignas(16) std::uint32_t warp_sums[warps];
  std::uint32_t running = value;
#pragma unroll
  for (std::uint32_t distance = 1; distance < 32; distance *= 2) {
    const std::uint32_t earlier = __shfl_up_sync(~0U, running, distance);
    if (threadIdx.x % 32 >= distance) running += earlier;
  }
  if (threadIdx.x % 32 == 31) warp_sums[threadIdx.x / 32] = running;
  __syncthreads();
  total = 0;
#pragma unroll
  for (std::uint32_t warp = 0; warp < warps; ++warp) {
    if (warp == threadIdx.x / 32) running += total;
    total += warp_sums[warp];
  }
  return running - value;
}

template <class T>
struct alignas(2 * sizeof(T)) Entry {
  std::uint32_t key;
  T value;
};

/// Bin b takes the keys with key >> shift = b. Its next entry goes to b × spacing + cursors[b].
template <class T>
struct Bins {
  Entry<T>* entries;
  std::uint32_t* cursors;
  std::uint32_t shift;
  std::uint32_t spacing;

  __device__ std::uint32_t reserve(std::uint32_t bin, std::uint32_t count) const {
    return bin * spacing + atomicAdd(cursors + bin, count);
  }
};

/// One thread's share of a tile.
template <class T>
struct Tile {
  static constexpr std::uint32_t items = sizeof(T) == 4 ? plan::narrow_items : plan::wide_items;
  static constexpr std::uint32_t size = items * block_threads;

  Entry<T> entries[items];
  /// A bit for each of them that is there.
  std::uint32_t present = 0;

  __device__ bool has(std::uint32_t k) const { return (present >> k & 1U) != 0; }

  /// Takes the first `size` of `count` entries.
  __device__ void load(const Entry<T>* from, std::uint32_t count) {
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      const std::uint32_t i = k * block_threads + threadIdx.x;
      if (i < count) {
        entries[k] = from[i];
        present |= 1U << k;
      }
    }
  }

  /// Every entry must belong to one of the 256 bins from `first_bin` on.
  __device__ void deal(const Bins<T>& bins, std::uint32_t first_bin) {
    __shared__ Entry<T> lined_up[size];
    __shared__ std::uint32_t counts[block_threads];
    __shared__ std::uint32_t displacements[block_threads];
    const auto counter_of = [&](std::uint32_t key) { return (key >> bins.shift) - first_bin; };

    counts[threadIdx.x] = 0;
    __syncthreads();
    std::uint32_t ranks[items];
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      if (has(k)) ranks[k] = atomicAdd(counts + counter_of(entries[k].key), 1);
    }
    __syncthreads();

    const std::uint32_t count = counts[threadIdx.x];
    const std::uint32_t target = count == 0 ? 0 : bins.reserve(first_bin + threadIdx.x, count);
    std::uint32_t total;
    const std::uint32_t start = sum_before(count, total);
    counts[threadIdx.x] = start;
    __syncthreads();
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      if (has(k)) lined_up[counts[counter_of(entries[k].key)] + ranks[k]] = entries[k];
    }
    displacements[threadIdx.x] = target - start;
    __syncthreads();

#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      const std::uint32_t i = k * block_threads + threadIdx.x;
      if (i < total) {
        const Entry<T> entry = lined_up[i];
        bins.entries[displacements[counter_of(entry.key)] + i] = entry;
      }
    }
  }
};

}  // namespace gpugauge
