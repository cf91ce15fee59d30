#pragma once

#include <cstddef>
#include <vector>

#include "fft_plan/stage.hpp"

namespace gpugauge::fft {

/// The twiddles of one pass, as [half][row][k]. A convolution has two halves, the even bins and the
/// odd. The rows are the powers 1 to `step` - 1, then the multiples of `step`; the kernel makes the
/// other powers as products. A table small enough for the cache has every power.
struct PassTwiddles {
  std::size_t offset = 0;
  std::size_t step = 0;
};

/// All the complex constants of one stage in one array, each rounded once from a higher precision.
struct Tables {
  std::vector<std::byte> bytes{};
  std::vector<PassTwiddles> passes{};
  /// The twiddles between stages, as the product of [part][butterfly] and [part][leg].
  std::size_t part_by_butterfly = 0;
  std::size_t part_by_leg = 0;
  /// -i·exp(-2πi·k/n), which joins and parts the even and the odd points of a real row.
  std::size_t real_twiddles = 0;
  std::size_t in_weights = 0;
  std::size_t out_weights = 0;
  /// For a convolution in the block: [j], and [half][k].
  std::size_t chirp = 0;
  std::size_t filter = 0;
};

Tables make_tables(const Stage& stage);

}  // namespace gpugauge::fft
