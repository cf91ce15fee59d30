#pragma once

#include "fft_plan/stage.hpp"

namespace gpugauge::fft {

/// Where a tile lies in shared memory, in cells: complex points, or reals in a split exchange.
struct SharedLayout {
  /// Between passes: the distance between lines, and between the first pass's outputs.
  std::size_t line_pitch = 0;
  std::size_t digit_pitch = 0;
  /// For staged input and output, where each line is in its natural order.
  std::size_t natural_pitch = 0;
  std::size_t cell_bytes = 0;
  std::size_t cells = 0;
};

/// The padding that fits the device and has the fewest bank conflicts, found by trying each.
SharedLayout shared_layout(const Stage& stage, const Limits& limits);

/// What follows the cells where rows are paired: each line's scales, and each warp's sums.
std::size_t pairing_bytes(const Stage& stage, const Schedule& schedule);

std::size_t shared_bytes(const Stage& stage, const SharedLayout& layout);

}  // namespace gpugauge::fft
