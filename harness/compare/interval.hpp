#pragma once

#include <cstddef>

#include "report/report.hpp"

/// How sure a ratio of two times is. docs/comparing.md gives the reasoning.
namespace gpugauge {

inline constexpr double confidence = 0.96;

/// The least standard deviation between processes that is assumed where none was measured.
inline constexpr double assumed_noise = 0.01;

/// One case's time, as far as its independent processes tell it. Spreads are of the logarithm.
struct TimeEstimate {
  double median_s = 0;
  double mean_log = 0;
  /// Between the processes' medians or, for a single process, between its samples.
  double deviation = 0;
  std::size_t processes = 1;
  /// The step of the clock that measured it.
  double tick_s = 0;
};

/// For a case that `time_of` gives a time for.
TimeEstimate estimate_time(const Timing& timing, bool in_process, double tick_s = 0);

/// New over base.
struct Interval {
  double ratio = 1;
  double low = 1;
  double high = 1;
  /// A side had one process, so the noise between processes is a guess.
  bool weak = false;
};

Interval ratio_interval(const TimeEstimate& base, const TimeEstimate& next);

}  // namespace gpugauge
