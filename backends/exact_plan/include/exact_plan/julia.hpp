#pragma once

#include <algorithm>

#include "exact_plan/tiles.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::plan {

/// A block draws up to `julia_runs` runs of `julia_run_width` pixels, each in another row.
inline constexpr std::uint32_t julia_run_width = 32;
inline constexpr std::uint32_t julia_runs = 64;

/// Every pixel gets the first burst of iterations. Each later one is `julia_burst` longer than the
/// last, since the longer an orbit has stayed, the less likely it is to leave.
inline constexpr std::uint32_t julia_first_burst = 8;
inline constexpr std::uint32_t julia_burst = 16;

/// Block (c, r) draws its k-th run in row r + k × `rows`, and in column (c + k × `skew`) mod
/// `columns` of runs.
struct JuliaGrid {
  std::uint32_t columns;
  std::uint32_t rows;
  std::uint32_t skew;
};

constexpr JuliaGrid plan_julia(std::size_t size, std::size_t multiprocessors) {
  constexpr std::size_t warps = block_threads / julia_run_width;
  constexpr std::size_t blocks_per_unit = 4;
  const std::size_t columns = blocks_for(size, julia_run_width);
  // A small picture gets shorter blocks, so that there are some for every multiprocessor.
  const std::size_t rows = std::clamp(blocks_per_unit * multiprocessors / columns,
                                      blocks_for(size, julia_runs), blocks_for(size, warps));
  // Steps of the golden section cover a width most evenly.
  const std::size_t skew = (columns * 382 / 1000 | 1U) % columns;
  return {static_cast<std::uint32_t>(columns), static_cast<std::uint32_t>(rows),
          static_cast<std::uint32_t>(skew)};
}

}  // namespace gpugauge::plan
