#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

/// The sums that the check of a transform keeps.
namespace gpugauge::fft {

/// Squared magnitudes over a range of elements.
template <class Number>
struct Squares {
  Number error_sum = 0;
  Number exact_sum = 0;
  Number error_peak = 0;
  Number exact_peak = 0;

  void add(const Squares& other) {
    error_sum += other.error_sum;
    exact_sum += other.exact_sum;
    error_peak = std::max(error_peak, other.error_peak);
    exact_peak = std::max(exact_peak, other.exact_peak);
  }
  [[nodiscard]] double l2_error() const { return relative(error_sum, exact_sum); }
  [[nodiscard]] double max_error() const { return relative(error_peak, exact_peak); }

 private:
  /// Only the sum is sure to keep a NaN. Zeros must be matched exactly.
  [[nodiscard]] double relative(Number error, Number exact) const {
    if (!std::isfinite(error_sum)) return std::numeric_limits<double>::infinity();
    return error == 0 ? 0 : std::sqrt(static_cast<double>(error / exact));
  }
};

/// The first group that has the highest score.
template <class Score>
struct Ranked {
  Score score = 0;
  std::size_t group = 0;

  void add(const Ranked& other) {
    if (other.score > score) *this = other;
  }
};

/// What a range of groups came to. A group is a row, or the whole batch where rows are short.
template <class Number>
struct Tally {
  Squares<Number> squares{};
  double max_error = 0;
  double allowance = 0;
  std::size_t bad_groups = 0;
  std::size_t first_bad_group = std::numeric_limits<std::size_t>::max();
  /// Groups that are only within the loudest one's limits. The worst is the furthest from its own.
  std::size_t quiet_groups = 0;
  Ranked<double> worst_quiet{};
  /// By energy.
  Ranked<Number> loudest{};

  void add(const Tally& other) {
    squares.add(other.squares);
    max_error = std::max(max_error, other.max_error);
    allowance = std::max(allowance, other.allowance);
    bad_groups += other.bad_groups;
    first_bad_group = std::min(first_bad_group, other.first_bad_group);
    quiet_groups += other.quiet_groups;
    worst_quiet.add(other.worst_quiet);
    loudest.add(other.loudest);
  }
};

}  // namespace gpugauge::fft
