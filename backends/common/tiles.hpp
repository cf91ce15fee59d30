#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "gpugauge/device.hpp"

/// How the tuned kernels cut up their work. No block needs more than 256 threads or 32 KiB of
/// shared memory, which OpenCL GPUs of every make offer.
namespace gpugauge::plan {

inline constexpr std::uint32_t block_threads = 256;

/// The elements that one thread of a gather or a direct scatter has in flight.
inline constexpr std::uint32_t mapped_items = 4;

/// Two bets are five pieces of 16 bytes, so that is a thread's share of a tile.
inline constexpr std::uint32_t settle_threads = 64;
inline constexpr std::uint32_t settle_tile_bets = 2 * settle_threads;

/// A thread draws up to `julia_thread_pixels` of one column.
inline constexpr std::uint32_t julia_threads = 128;
inline constexpr std::uint32_t julia_thread_pixels = 16;

/// Every pixel gets the first burst of iterations. Each later one is `julia_growth` longer than the
/// last, since the longer an orbit has stayed, the less likely it is to leave.
inline constexpr std::int32_t julia_first_burst = 8;
inline constexpr std::int32_t julia_growth = 32;
inline constexpr std::int32_t julia_unrolled = 16;

/// A block's warps lie `columns` × 32 pixels apart, and a thread's pixels `rows` apart.
struct JuliaGrid {
  std::size_t columns;
  std::size_t rows;
};

constexpr JuliaGrid plan_julia(std::size_t size, std::size_t multiprocessors,
                               std::size_t threads = julia_threads) {
  constexpr std::size_t blocks_per_unit = 4;
  const std::size_t columns = blocks_for(size, threads);
  // A small picture gets shorter blocks, so that there are some for every multiprocessor.
  return {columns, std::clamp(blocks_per_unit * multiprocessors / columns,
                              blocks_for(size, julia_thread_pixels), size)};
}

/// A leaf is this many of the sorted digests, in place: what one access to memory brings.
inline constexpr std::uint32_t leaf_digests = 4;

/// A complete binary tree over the leaves, three levels to a node of 8 words. The children of
/// node k are 8k + 1 … 8k + 8.
struct Tree {
  /// Levels of nodes.
  std::uint32_t depth = 1;
  /// The nodes that a search can reach: the last level ends with the digests.
  std::uint32_t nodes = 0;
};

constexpr Tree plan_tree(std::size_t n) {
  const std::size_t last_level_nodes = (n - 1) / leaf_digests / 8 + 1;
  Tree tree;
  for (std::uint32_t width = 1; width < last_level_nodes; width *= 8) {
    tree.nodes += width;
    ++tree.depth;
  }
  tree.nodes += static_cast<std::uint32_t>(last_level_nodes);
  return tree;
}

}  // namespace gpugauge::plan
