#include "compare/interval.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <limits>

#include "report/figures.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// How many standard errors the interval reaches. Infinite freedom gives the normal distribution's.
double critical_t(double freedom, double level) {
  return quantile(boost::math::students_t(freedom), (1 + level) / 2);
}

std::vector<double> logs_of(const std::vector<double>& samples) {
  std::vector<double> logs;
  logs.reserve(samples.size());
  for (const double sample : samples) {
    if (sample > 0) logs.push_back(std::log(sample));
  }
  return logs;
}

double spread_of(const std::vector<double>& logs) {
  return logs.size() > 1 ? standard_deviation(logs) : 0;
}

/// Each sample is held against its own round's median.
double deviation_of_samples(const Timing& timing) {
  if (!timing.figures.empty()) return timing.figures.front().log_deviation;
  std::vector<double> residuals;
  for (const std::vector<double>& round : timing.rounds) {
    const std::vector<double> logs = logs_of(round);
    const double centre = logs.empty() ? 0 : median(logs);
    for (const double value : logs) residuals.push_back(value - centre);
  }
  return robust_deviation(std::move(residuals));
}

/// However steady the readings, each may be half a tick from the truth.
double rounding(double tick_s, double time_s) {
  return -std::log1p(-std::min(0.51 * tick_s / time_s, 0.9));
}

/// The log ratio of each call to the base's call beside it, which met the same disturbances.
std::vector<double> call_ratios(const std::vector<double>& base, const std::vector<double>& next) {
  std::vector<double> logs;
  for (std::size_t i = 0; base.size() == next.size() && i < base.size(); ++i) {
    if (base[i] > 0 && next[i] > 0) logs.push_back(std::log(next[i] / base[i]));
  }
  if (logs.empty()) logs.push_back(std::log(median(next) / median(base)));
  return logs;
}

/// The logarithm above which a round is disturbed.
double disturbed_above(const std::vector<double>& logs) {
  if (logs.size() < 3) return std::numeric_limits<double>::infinity();
  const double middle = median(logs);
  return middle + std::max(std::log(1.6), 8 * (middle - std::ranges::min(logs)));
}

}  // namespace

TimeEstimate without_disturbed_rounds(TimeEstimate estimate) {
  const double bound = disturbed_above(estimate.logs);
  std::erase_if(estimate.logs, [bound](double value) { return value > bound; });
  if (estimate.processes == 1) return estimate;
  estimate.processes = estimate.logs.size();
  estimate.deviation = spread_of(estimate.logs);
  return estimate;
}

void drop_disturbed_rounds(Timing& timing, Timing& partner) {
  const std::vector<double> logs = logs_of(round_medians(timing));
  const double bound = disturbed_above(logs);
  for (auto i = std::ssize(logs) - 1; i >= 0; --i) {
    if (logs[i] <= bound) continue;
    timing.rounds.erase(timing.rounds.begin() + i);
    partner.rounds.erase(partner.rounds.begin() + i);
  }
}

TimeEstimate estimate_time(const Timing& timing, bool in_process, double tick_s) {
  const std::vector<double> medians = round_medians(timing);
  TimeEstimate estimate{.median_s = median(medians), .logs = logs_of(medians), .tick_s = tick_s};
  estimate.processes = in_process ? 1 : medians.size();
  estimate.deviation =
      estimate.processes == 1 ? deviation_of_samples(timing) : standard_deviation(estimate.logs);
  return estimate;
}

RoundRatios separate_ratios(const TimeEstimate& base, const TimeEstimate& next) {
  RoundRatios ratios{.ratio = next.median_s / base.median_s,
                     .logs = next.logs,
                     .least_deviation = base.deviation,
                     .weak = base.processes == 1 || next.processes == 1};
  const double base_log = mean(base.logs);
  for (double& value : ratios.logs) value -= base_log;

  const auto base_count = static_cast<double>(base.processes);
  const auto next_count = static_cast<double>(next.processes);
  const double freedom = base_count + next_count - 2;
  const double errors =
      critical_t(ratios.weak ? std::numeric_limits<double>::infinity() : freedom, confidence) *
      std::sqrt(1 / base_count + 1 / next_count);
  const double ticks = rounding(base.tick_s, base.median_s) + rounding(next.tick_s, next.median_s);
  if (ratios.weak) {
    // More samples from one process say nothing of the next process, so their spread counts in
    // full.
    const double least = std::max({assumed_noise, base.deviation, spread_of(base.logs),
                                   next.processes == 1 ? next.deviation : 0});
    ratios.reach = [=](double deviation) { return errors * std::max(least, deviation) + ticks; };
  } else {
    // The spread is pooled. Welch's form would leave three rounds a side as few as two degrees of
    // freedom, and with equal rounds the pooled form bears unequal noise well.
    const double base_squares = base.deviation * base.deviation * (base_count - 1);
    ratios.reach = [=](double deviation) {
      const double squares = base_squares + deviation * deviation * (next_count - 1);
      return errors * std::sqrt(squares / freedom) + ticks;
    };
  }
  return ratios;
}

RoundRatios paired_ratios(const Timing& base, const Timing& next, double tick_s, double level) {
  RoundRatios ratios;
  std::vector<double> errors_of_rounds;
  for (std::size_t i = 0; i < base.rounds.size(); ++i) {
    const std::vector<double> calls = call_ratios(base.rounds[i], next.rounds[i]);
    ratios.logs.push_back(median(calls));
    errors_of_rounds.push_back(robust_deviation(calls) /
                               std::sqrt(static_cast<double>(calls.size())));
  }
  ratios.ratio = std::exp(median(ratios.logs));
  ratios.least_deviation = median(errors_of_rounds);

  // Now and then a process is slow for its whole life. So a sixth of the rounds at each end count
  // only as far out as the next one, with Dixon and Tukey's standard error for such a mean.
  std::vector<double>& logs = ratios.logs;
  std::sort(logs.begin(), logs.end());
  const std::size_t cut = logs.size() / 6;
  for (double& value : logs) value = std::clamp(value, logs[cut], logs[logs.size() - 1 - cut]);
  const auto count = static_cast<double>(logs.size());
  const auto freedom = static_cast<double>(logs.size() - 2 * cut - 1);
  const double errors = critical_t(freedom, level) * (count - 1) / freedom / std::sqrt(count);
  const double ticks =
      rounding(tick_s, median(round_medians(base))) + rounding(tick_s, median(round_medians(next)));
  ratios.reach = [=](double deviation) { return errors * deviation + ticks; };
  return ratios;
}

Interval interval_of(const RoundRatios& ratios) {
  const double centre = mean(ratios.logs);
  const double reach = ratios.reach(spread_of(ratios.logs));
  // The interval is the means'. With many skewed rounds it is widened to hold the medians' ratio.
  return {.ratio = ratios.ratio,
          .low = std::min(ratios.ratio, std::exp(centre - reach)),
          .high = std::max(ratios.ratio, std::exp(centre + reach)),
          .weak = ratios.weak};
}

Rise rise_above(const RoundRatios& ratios, double bound) {
  struct Capped {
    double low;
    /// Above 0 where the mean is past the bound and the interval excludes 1.
    double margin;
  };
  const auto capped_at = [&](double cap) {
    std::vector<double> logs = ratios.logs;
    for (double& value : logs) value = std::min(value, cap);
    const double centre = mean(logs);
    const double low = centre - ratios.reach(std::max(spread_of(logs), ratios.least_deviation));
    return Capped{low, std::min(low, centre - std::log(bound))};
  };
  const auto rise = [&](const Capped& found) {
    return Rise{ratios.ratio > bound && found.margin > 0,
                std::min(ratios.ratio, std::exp(found.low))};
  };
  double left = *std::min_element(ratios.logs.begin(), ratios.logs.end());
  double right = *std::max_element(ratios.logs.begin(), ratios.logs.end());
  const Rise plain = rise(capped_at(right));
  if (plain.is_shown) return plain;

  // Of all ways to speed rounds up by some total, a cap leaves the least spread. The margin is
  // concave in that total, so it has one peak.
  for (int step = 0; step < 64; ++step) {
    const double third = (right - left) / 3;
    if (capped_at(left + third).margin < capped_at(right - third).margin) {
      left += third;
    } else {
      right -= third;
    }
  }
  const Rise best = rise(capped_at(left));
  return best.is_shown ? best : plain;
}

}  // namespace gpugauge
