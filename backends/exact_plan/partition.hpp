#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "exact_plan/tiles.hpp"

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

}  // namespace gpugauge::plan
