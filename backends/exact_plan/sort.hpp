#pragma once

#include <array>
#include <bit>

#include "exact_plan/partition.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::plan {

/// One block sorts a bucket of up to this many entries a thread.
inline constexpr std::uint32_t bucket_items = 10;
/// Buckets of distinct digests are this large at most on average, 8 standard deviations from full.
inline constexpr std::uint32_t bucket_mean_limit = 2176;
/// A bucket is dealt out once more, by this many bits, into slots of about one entry.
inline constexpr std::uint32_t slot_bits = 11;
/// Ranking a slot takes the square of its entries, so a fuller one sends its bucket to be merged.
inline constexpr std::uint32_t slot_limit = 32;

/// The merge sort's tile, in indices a thread.
inline constexpr std::uint32_t merge_items = 4;
inline constexpr std::uint32_t merge_tile = merge_items * block_threads;
inline constexpr std::uint32_t merge_blocks_per_unit = 8;

/// The sort of n digests, and its scratch space.
struct Sort {
  Partition partition;
  /// Enough for one bucket that holds everything.
  std::uint32_t merge_passes;
  std::size_t most_merge_tiles;
  Buffer counters;
  /// Level l reads entries[l % 2], and writes the other.
  std::array<Buffer, 2> entries;
  /// Four words for each tile that is left to the merge sort.
  Buffer merge_tiles;

  [[nodiscard]] std::size_t merge_blocks(std::size_t multiprocessors) const {
    return std::min(most_merge_tiles, multiprocessors * merge_blocks_per_unit);
  }
};

inline Sort plan_sort(Device& device, std::size_t n) {
  const auto log2_up = [](std::size_t count) {
    return static_cast<std::uint32_t>(std::bit_width(count - 1));
  };
  const Partition partition =
      plan_partition(32, std::max(log2_up(blocks_for(n, bucket_mean_limit)), 1U));
  const std::size_t most_tiles = n / merge_tile + partition.levels.back().bins;
  constexpr std::size_t word_bytes = sizeof(std::uint32_t);
  return {.partition = partition,
          .merge_passes = log2_up(blocks_for(n, merge_tile)),
          .most_merge_tiles = most_tiles,
          .counters = device.allocate(partition.counters * word_bytes),
          .entries = {device.allocate(2 * n * word_bytes), device.allocate(2 * n * word_bytes)},
          .merge_tiles = device.allocate(4 * most_tiles * word_bytes)};
}

}  // namespace gpugauge::plan
