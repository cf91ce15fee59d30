#pragma once

#include <cstddef>
#include <vector>

/// Where a series of measurements moved. docs/comparing.md gives the method.
namespace gpugauge {

struct Shift {
  bool is_step = true;
  /// The positions on each side of a step, or at the ends of a drift.
  std::size_t from = 0;
  std::size_t to = 0;
  /// The fitted levels there.
  double before = 0;
  double after = 0;
};

/// The steps and drifts of `least_size` or more, in order. A lone spike is neither. The noise is
/// estimated from the values, and is taken to be at least `least_noise`, which must be above 0.
std::vector<Shift> find_shifts(std::vector<double> values, double least_size, double least_noise);

}  // namespace gpugauge
