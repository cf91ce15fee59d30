#pragma once

#include <vector>

#include "fft_plan/stage.hpp"

namespace gpugauge::fft {

/// The stages that transform one axis. With none, the way that was tried does not work.
struct Route {
  std::vector<Stage> stages{};

  [[nodiscard]] double cost() const;
  /// Takes `other` if that is cheaper.
  void keep_cheaper(Route other);
};

/// Each of these takes the axis as one stage of the whole length, with no schedule.
Route route_in_one_stage(Stage whole, const Limits& limits);

/// Splits the length or, if that is cheaper for one with a large prime factor, pads it for
/// Bluestein's algorithm. It cannot pair rows or untangle them.
Route route_in_several_stages(const Stage& whole, const Limits& limits);

/// A real row in two stages, of which the second skips the parts that mirror others.
Route route_by_symmetry(const Stage& whole, const Limits& limits);

}  // namespace gpugauge::fft
