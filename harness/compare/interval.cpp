#include "compare/interval.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#ifdef GPUGAUGE_HAVE_BOOST
#include <boost/math/distributions/students_t.hpp>
#endif

#include "gpugauge/errors.hpp"
#include "report/figures.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// How many standard errors the interval reaches. Infinite freedom gives the normal distribution's.
double critical_t([[maybe_unused]] double freedom) {
#ifdef GPUGAUGE_HAVE_BOOST
  return quantile(boost::math::students_t(freedom), (1 + confidence) / 2);
#else
  throw BadInput(
      "comparing times needs Boost.Math: install libboost-dev, and build gpugauge again");
#endif
}

double deviation_of_samples(const Timing& timing) {
  if (timing.relative_stdev) return *timing.relative_stdev;
  std::vector<double> logs;
  for (const std::vector<double>& round : timing.rounds) {
    for (const double sample : round) {
      if (sample > 0) logs.push_back(std::log(sample));
    }
  }
  return robust_deviation(std::move(logs));
}

/// Student's t on the pooled spread. Welch's form would leave three rounds a side as few as two
/// degrees of freedom, and with equal rounds the pooled form bears unequal noise well.
double measured_reach(const TimeEstimate& base, const TimeEstimate& next) {
  const auto squares = [](const TimeEstimate& side) {
    return side.deviation * side.deviation * static_cast<double>(side.processes - 1);
  };
  const auto freedom = static_cast<double>(base.processes + next.processes - 2);
  return critical_t(freedom) * std::sqrt((squares(base) + squares(next)) / freedom);
}

/// More samples from one process say nothing of the next process, so their spread counts in full.
double assumed_reach(const TimeEstimate& base, const TimeEstimate& next) {
  return critical_t(std::numeric_limits<double>::infinity()) *
         std::max({assumed_noise, base.deviation, next.deviation});
}

}  // namespace

TimeEstimate estimate_time(const Timing& timing, bool in_process, double tick_s) {
  std::vector<double> logs = round_medians(timing);
  const double median_s = median(logs);
  if (in_process || logs.size() == 1) {
    return {median_s, std::log(median_s), deviation_of_samples(timing), 1, tick_s};
  }
  for (double& value : logs) value = std::log(value);
  return {median_s, mean(logs), standard_deviation(logs), logs.size(), tick_s};
}

Interval ratio_interval(const TimeEstimate& base, const TimeEstimate& next) {
  const bool weak = base.processes == 1 || next.processes == 1;
  const double half_width =
      (weak ? assumed_reach(base, next) : measured_reach(base, next)) *
      std::sqrt(1 / static_cast<double>(base.processes) + 1 / static_cast<double>(next.processes));
  // However steady the readings, each may be half a tick from the truth.
  const auto rounding = [](const TimeEstimate& side) {
    return -std::log1p(-std::min(0.51 * side.tick_s / side.median_s, 0.9));
  };
  const double reach = half_width + rounding(base) + rounding(next);
  const double centre = next.mean_log - base.mean_log;
  const double ratio = next.median_s / base.median_s;
  // The interval is the means'. With many skewed rounds it is widened to hold the medians' ratio.
  return {.ratio = ratio,
          .low = std::min(ratio, std::exp(centre - reach)),
          .high = std::max(ratio, std::exp(centre + reach)),
          .weak = weak};
}

}  // namespace gpugauge
