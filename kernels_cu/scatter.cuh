// A scatter with no random access to memory. A random write of 4 bytes costs the memory a read and
// a write of a whole sector, so it is cheaper to stream (target, value) entries through a few
// passes of a partition, until each bin covers a window of the output that fits in shared memory.
// The map is a permutation, so a bin never has more entries than targets: bin b lies at b << shift,
// and nothing is counted first. The speed is bound by bandwidth: 16 bytes an element and pass.

#pragma once

#include "common/partition.hpp"
#include "follow_map.cuh"
#include "partition.cuh"

namespace gpugauge::copy {

/// The first pass. A tile whose targets mostly follow each other is written where it belongs at
/// once, so an orderly map costs one pass, and one that is orderly in places pays for the rest.
template <class T>
__global__ void __launch_bounds__(block_threads, 4)
    scatter_or_bin(Mapped<T> task, Bins<T> bins, std::uint32_t* any_binned) {
  constexpr std::uint32_t items = Tile<T>::items;
  const auto share = Share<items>::of(task.n);
  std::uint32_t targets[items];
  T values[items];
  const std::uint32_t next_target = __ldg(task.map + min(share.first + 1, task.n - 1));
  share.load(task.map, targets);
  share.load(task.values, values);
  Tile<T> tile;
  tile.present = share.selection(task.stencil, task.predicate);

  const bool is_near = __usad(targets[0], next_target, 0) <= plan::scatter_near;
  if (__syncthreads_count(is_near) > block_threads / 2) {
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      if (tile.has(k)) task.output[targets[k]] = values[k];
    }
    return;
  }
  if (threadIdx.x == 0) *any_binned = 1;
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) tile.entries[k] = {targets[k], values[k]};
  tile.deal(bins, 0);
}

/// A later pass: splits each of the `coarse` bins into `fine` ones.
template <class T>
__global__ void __launch_bounds__(block_threads, 4)
    split_bins(Bins<T> coarse, std::uint32_t coarse_bins, Bins<T> fine,
               const std::uint32_t* any_binned) {
  if (*any_binned == 0) return;
  const std::uint32_t bin_tiles = (coarse.spacing - 1) / Tile<T>::size + 1;
  for (std::uint32_t job = blockIdx.x; job < coarse_bins * bin_tiles; job += gridDim.x) {
    const std::uint32_t bin = job / bin_tiles;
    const std::uint32_t done = job % bin_tiles * Tile<T>::size;
    const std::uint32_t count = coarse.cursors[bin];
    if (done >= count) continue;
    Tile<T> tile;
    tile.load(coarse.entries + bin * coarse.spacing + done, count - done);
    tile.deal(fine, bin << (coarse.shift - fine.shift));
  }
}

/// The last pass. A window that its bin does not fill starts from what the output holds.
template <class T>
__global__ void __launch_bounds__(block_threads, 4)
    write_windows(Bins<T> bins, std::size_t n, T* output, const std::uint32_t* any_binned) {
  constexpr std::uint32_t width = plan::scatter_window_bytes / sizeof(T);
  constexpr std::uint32_t items = width / block_threads;
  __shared__ T window[width];
  if (*any_binned == 0) return;
  for (std::size_t bin = blockIdx.x; bin * width < n; bin += gridDim.x) {
    const std::uint32_t count = bins.cursors[bin];
    if (count == 0) continue;
    const auto size = static_cast<std::uint32_t>(min(n - bin * width, std::size_t{width}));
    T* const targets = output + bin * width;
    Entry<T> entries[items];
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      const std::uint32_t i = k * block_threads + threadIdx.x;
      if (i < count) entries[k] = bins.entries[bin * width + i];
    }
    if (count < size) {
#pragma unroll
      for (std::uint32_t k = 0; k < items; ++k) {
        const std::uint32_t i = k * block_threads + threadIdx.x;
        if (i < size) window[i] = targets[i];
      }
    }
    __syncthreads();
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      if (k * block_threads + threadIdx.x < count) {
        window[entries[k].key % width] = entries[k].value;
      }
    }
    __syncthreads();
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      const std::uint32_t i = k * block_threads + threadIdx.x;
      if (i < size) targets[i] = window[i];
    }
  }
}

}  // namespace gpugauge::copy
