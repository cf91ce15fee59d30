#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/tiles.hpp"
#include "gpugauge/device.hpp"

/// Sort and scatter both deal entries out into bins by the top bits of a 32-bit key, a few bits a
/// pass, until a bin fits in shared memory.
namespace gpugauge::plan {

/// The entries that one thread of a pass holds: keys with 4-byte values, and with 8-byte values.
inline constexpr std::uint32_t narrow_items = 12;
inline constexpr std::uint32_t wide_items = 6;

struct Level {
  /// A key's bin is key >> shift.
  std::uint32_t shift;
  /// The bits of the key that this level adds to those of the one before.
  std::uint32_t new_bits;
  std::uint32_t bins;
  /// Where this level's counters, one a bin, start.
  std::uint32_t first_counter;
};

struct Partition {
  std::vector<Level> levels;
  /// The words of the one array that holds every counter. The first belongs to no level.
  std::uint32_t counters;
};

/// Tells keys of `key_bits` apart by their top `bits`, which is at least 1.
inline Partition plan_partition(std::uint32_t key_bits, std::uint32_t bits) {
  // A tile feeds 256 bins. After the first level it may straddle two older ones, so those add 7
  // bits at most. Equal shares keep the runs that a tile writes as long as they can be.
  const std::uint32_t levels = std::max((bits + 5) / 7, 1U);
  Partition partition{.levels = {}, .counters = 32};
  for (std::uint32_t level = 1, done = 0; level <= levels; ++level) {
    const std::uint32_t total = (bits * level + levels - 1) / levels;
    partition.levels.push_back({key_bits - total, total - done, 1U << total, partition.counters});
    partition.counters += 1U << total;
    done = total;
  }
  return partition;
}

/// The piece of the output that one block puts together in shared memory.
inline constexpr std::uint32_t scatter_window_bytes = 16384;

/// Neighbours in a map whose targets are this close share sectors, and need no binning.
inline constexpr std::uint32_t scatter_near = 8;

/// The later kernels loop over their work in this many blocks a multiprocessor, so that they end
/// at once when no tile was binned.
inline constexpr std::uint32_t scatter_blocks_per_unit = 12;

/// A scatter through bins, and its scratch space.
struct BinnedScatter {
  Partition partition;
  Buffer counters;
  /// Level l writes to entries[l % 2].
  std::vector<Buffer> entries;
};

/// Nothing where a direct scatter is the way: the cache absorbs its writes, or there is no room.
inline std::optional<BinnedScatter> plan_scatter(Device& device, std::size_t n,
                                                 std::size_t element_bytes,
                                                 std::size_t cache_bytes) {
  // Past this, the extra launches cost less than random writes do even within the cache.
  constexpr std::size_t largest_direct_bytes = std::size_t{16} << 20U;
  const std::size_t output_bytes = n * element_bytes;
  if (output_bytes <=
      std::clamp<std::size_t>(cache_bytes, scatter_window_bytes, largest_direct_bytes)) {
    return std::nullopt;
  }
  const auto key_bits = static_cast<std::uint32_t>(std::bit_width(n - 1));
  const auto window_bits = std::countr_zero(scatter_window_bytes / element_bytes);
  BinnedScatter plan{plan_partition(key_bits, key_bits - window_bits), {}, {}};
  try {
    plan.counters = device.allocate(plan.partition.counters * sizeof(std::uint32_t));
    plan.entries.push_back(device.allocate(2 * output_bytes));
    if (plan.partition.levels.size() > 1) plan.entries.push_back(device.allocate(2 * output_bytes));
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }
  return plan;
}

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
