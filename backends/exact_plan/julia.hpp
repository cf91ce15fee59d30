#pragma once

#include <algorithm>
#include <cstdint>

#include "gpugauge/device.hpp"

namespace gpugauge::plan {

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

constexpr JuliaGrid plan_julia(std::size_t size, std::size_t multiprocessors) {
  constexpr std::size_t blocks_per_unit = 4;
  const std::size_t columns = blocks_for(size, julia_threads);
  // A small picture gets shorter blocks, so that there are some for every multiprocessor.
  return {columns, std::clamp(blocks_per_unit * multiprocessors / columns,
                              blocks_for(size, julia_thread_pixels), size)};
}

}  // namespace gpugauge::plan
