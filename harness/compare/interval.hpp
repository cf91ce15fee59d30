#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "report/report.hpp"

/// How sure a ratio of two times is. docs/comparing.md gives the reasoning.
namespace gpugauge {

inline constexpr double confidence = 0.96;

/// A paired run looks at its interval after every round, so each look must be surer than
/// `confidence` for the last one to deserve it.
inline constexpr double confidence_of_a_look = 0.99;

/// The least standard deviation between processes that is assumed where none was measured.
inline constexpr double assumed_noise = 0.01;

/// One case's time, as far as its independent processes tell it. Spreads are of the logarithm.
struct TimeEstimate {
  double median_s = 0;
  /// Of each round's median.
  std::vector<double> logs{};
  /// Between the processes' medians or, for a single process, between its samples.
  double deviation = 0;
  std::size_t processes = 1;
  /// The step of the clock that measured it.
  double tick_s = 0;
};

/// For a case that `time_of` gives a time for.
TimeEstimate estimate_time(const Timing& timing, bool in_process, double tick_s = 0);

/// A round is disturbed if it is far slower than most, which agree with one another.
TimeEstimate without_disturbed_rounds(TimeEstimate estimate);

/// Drops the disturbed rounds of `timing`, and the rounds of `partner` that took turns with them.
void drop_disturbed_rounds(Timing& timing, Timing& partner);

/// What the rounds say of one time over another.
struct RoundRatios {
  double ratio = 1;
  /// The logarithm of the ratio, as each round has it.
  std::vector<double> logs{};
  /// How far the interval reaches from the mean of `logs`, given their standard deviation.
  std::function<double(double)> reach{};
  /// A standard deviation below this one is luck, and no evidence of a change.
  double least_deviation = 0;
  /// A side had one process, so the noise between processes is a guess.
  bool weak = false;
};

/// For times that were measured apart.
RoundRatios separate_ratios(const TimeEstimate& base, const TimeEstimate& next);

/// For times that were measured in turns, in the same number of rounds, and at least two.
RoundRatios paired_ratios(const Timing& base, const Timing& next, double tick_s, double level);

/// New over base.
struct Interval {
  double ratio = 1;
  double low = 1;
  double high = 1;
  bool weak = false;
};

Interval interval_of(const RoundRatios& ratios);

struct Rise {
  bool is_shown = false;
  /// The low end of the interval that decided it.
  double low = 1;
};

/// Whether the ratio is above `bound` by median and by mean, with an interval that excludes 1.
/// A very slow round widens the interval, so it is enough that this would hold had the slowest
/// rounds been faster. Slowing a round therefore never hides a rise.
Rise rise_above(const RoundRatios& ratios, double bound);

}  // namespace gpugauge
