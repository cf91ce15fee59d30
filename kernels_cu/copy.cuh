// Copies and swaps, which are bound by memory bandwidth.

#pragma once

#include <cstddef>

#include "common/tiles.hpp"

namespace gpugauge::copy {

/// A thread for each 16 bytes. The thread after the last whole piece takes the words that are left.
__global__ void copy_words(const std::uint32_t* __restrict__ from, std::size_t words,
                           std::uint32_t* __restrict__ to) {
  const std::size_t piece = std::size_t{blockIdx.x} * plan::block_threads + threadIdx.x;
  if (piece < words / 4) {
    reinterpret_cast<uint4*>(to)[piece] = reinterpret_cast<const uint4*>(from)[piece];
    return;
  }
  for (std::size_t word = 4 * piece; word < words; ++word) to[word] = from[word];
}

template <class T>
__device__ void exchange(T& a, T& b) {
  const T first = a;
  const T second = b;
  a = second;
  b = first;
}

/// The same pieces, each way in one pass.
__global__ void swap_words(std::uint32_t* __restrict__ a, std::size_t words,
                           std::uint32_t* __restrict__ b) {
  const std::size_t piece = std::size_t{blockIdx.x} * plan::block_threads + threadIdx.x;
  if (piece < words / 4) {
    exchange(reinterpret_cast<uint4*>(a)[piece], reinterpret_cast<uint4*>(b)[piece]);
    return;
  }
  for (std::size_t word = 4 * piece; word < words; ++word) exchange(a[word], b[word]);
}

}  // namespace gpugauge::copy
