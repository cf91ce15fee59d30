#pragma once

#include <bit>
#include <optional>

#include "exact_plan/partition.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::plan {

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

}  // namespace gpugauge::plan
