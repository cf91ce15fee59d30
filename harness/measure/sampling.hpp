#pragma once

#include <functional>
#include <vector>

#include "gpugauge/device.hpp"

namespace gpugauge {

/// Makes one timed call behind a busy kernel of the given length.
using TimedCall = std::function<Sample(double lead_s)>;

struct WarmUp {
  /// A busy kernel this long outlasts the host's enqueueing of the work.
  double lead_s = 0;
  /// The busy kernel's real length over its nominal one, before the work could heat the device.
  double busy_stretch = 0;
  double device_s = 0;
};

WarmUp warm_up(const TimedCall& call);

struct SamplingRules {
  /// Has the last word before each sample: it is told how many there are, and whether they will do.
  std::function<bool(std::size_t taken, bool is_enough)> goes_on{};
  /// The time so far that must not count against the budget.
  std::function<double()> excused_s{};
  /// Wall time, so restoring and evicting count too.
  double budget_s = 0.3;
};

/// Samples until the median is steady or the time budget is spent.
std::vector<Sample> take_samples(const TimedCall& call, double lead_s,
                                 const SamplingRules& rules = {});

/// The least difference between two readings, if any differ: the clock's tick or a multiple of it.
std::optional<double> least_step(std::vector<double> times_s);

/// Whether the median's 95% confidence interval is narrow enough to stop.
bool is_steady(std::vector<double> times_s);

/// One field of each sample.
std::vector<double> column(const std::vector<Sample>& samples, double Sample::*field);

}  // namespace gpugauge
