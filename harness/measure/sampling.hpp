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
};

WarmUp warm_up(const TimedCall& call);

/// Samples until the median is steady or the time budget is spent.
std::vector<Sample> take_samples(const TimedCall& call, double lead_s);

/// Whether the median's 95% confidence interval is narrow enough to stop.
bool is_steady(std::vector<double> times_s);

/// One field of each sample.
std::vector<double> column(const std::vector<Sample>& samples, double Sample::*field);

}  // namespace gpugauge
