// Gathers and direct scatters. On a random map they are bound by the rate at which memory serves
// single sectors.

#pragma once

#include "common/tiles.hpp"
#include "workloads/copy.hpp"

namespace gpugauge::copy {

/// The operands of a gather or a scatter. `stencil` is not read where the predicate is `always`.
template <class T>
struct Mapped {
  const T* values;
  const std::uint32_t* map;
  const std::uint32_t* stencil;
  Predicate predicate;
  std::size_t n;
  T* output;
};

/// One thread's elements of a gather or a scatter: `items` of them, a block's width apart.
template <std::uint32_t items>
struct Share {
  std::size_t first;
  /// From `first` to the end of the block's tile. Bounds are cheaper to test in 32 bits.
  int reach;

  __device__ static Share of(std::size_t n) {
    constexpr std::size_t tile_size = items * plan::block_threads;
    const std::size_t tile = blockIdx.x * tile_size;
    return {tile + threadIdx.x, static_cast<int>(min(n - tile, tile_size) - threadIdx.x)};
  }

  __device__ static constexpr int offset(std::uint32_t k) { return k * plan::block_threads; }

  template <class T>
  __device__ void load(const T* array, T (&loaded)[items]) const {
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      loaded[k] = offset(k) < reach ? __ldg(array + first + offset(k)) : 0;
    }
  }

  /// A bit for each element that is there and selected.
  __device__ std::uint32_t selection(const std::uint32_t* stencil, Predicate predicate) const {
    std::uint32_t selected = (1U << (reach + plan::block_threads - 1) / plan::block_threads) - 1;
    if (predicate == Predicate::always) return selected;
    std::uint32_t marks[items];
    load(stencil, marks);
#pragma unroll
    for (std::uint32_t k = 0; k < items; ++k) {
      if (!selects(predicate, marks[k])) selected &= ~(1U << k);
    }
    return selected;
  }
};

/// A thread makes all of its loads before its first store, to keep several in flight.
template <class T>
__global__ void __launch_bounds__(plan::block_threads) gather(Mapped<T> task) {
  constexpr std::uint32_t items = plan::mapped_items;
  const auto share = Share<items>::of(task.n);
  std::uint32_t sources[items];
  share.load(task.map, sources);
  const std::uint32_t selected = share.selection(task.stencil, task.predicate);
  T values[items];
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) {
    if (selected >> k & 1U) values[k] = __ldg(task.values + sources[k]);
  }
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) {
    if (selected >> k & 1U) (task.output + share.first)[share.offset(k)] = values[k];
  }
}

template <class T>
__global__ void __launch_bounds__(plan::block_threads) scatter(Mapped<T> task) {
  constexpr std::uint32_t items = plan::mapped_items;
  const auto share = Share<items>::of(task.n);
  std::uint32_t targets[items];
  T values[items];
  share.load(task.map, targets);
  share.load(task.values, values);
  const std::uint32_t selected = share.selection(task.stencil, task.predicate);
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) {
    if (selected >> k & 1U) task.output[targets[k]] = values[k];
  }
}

}  // namespace gpugauge::copy
