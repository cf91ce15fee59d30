#include "measure/sampling.hpp"

#include <algorithm>
#include <cmath>

#include "gpugauge/host.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

constexpr double warm_up_budget_s = 0.03;
constexpr std::size_t max_warm_up_calls = 10;
constexpr double min_lead_s = 100e-6;
/// Work that waits for the device seems to take for ever to enqueue.
constexpr double max_lead_s = 20e-3;

constexpr std::size_t min_samples = 3;
constexpr std::size_t min_steady_samples = 20;
constexpr std::size_t max_samples = 200;
constexpr double steady_half_width = 0.005;

}  // namespace

std::vector<double> column(const std::vector<Sample>& samples, double Sample::*field) {
  std::vector<double> values;
  values.reserve(samples.size());
  for (const Sample& sample : samples) values.push_back(sample.*field);
  return values;
}

WarmUp warm_up(const TimedCall& call) {
  const Stopwatch stopwatch;
  std::vector<Sample> samples;
  do {
    samples.push_back(call(min_lead_s));
  } while (samples.size() < max_warm_up_calls && stopwatch.elapsed_s() < warm_up_budget_s);
  return {
      .lead_s = std::clamp(3 * median(column(samples, &Sample::enqueue_s)), min_lead_s, max_lead_s),
      .busy_stretch = median(column(samples, &Sample::busy_s)) / min_lead_s,
      .device_s = median(column(samples, &Sample::device_s))};
}

bool is_steady(std::vector<double> times_s) {
  if (times_s.size() < min_steady_samples) return false;
  std::sort(times_s.begin(), times_s.end());
  // The median lies within about √n ranks of the middle, whatever the distribution.
  const std::size_t middle = times_s.size() / 2;
  const auto reach = static_cast<std::size_t>(std::ceil(std::sqrt(times_s.size())));
  return times_s[middle + reach] - times_s[middle - reach] <=
         2 * steady_half_width * times_s[middle];
}

std::vector<Sample> take_samples(const TimedCall& call, double lead_s, const SamplingRules& rules) {
  const auto excused_s = [&rules] { return rules.excused_s ? rules.excused_s() : 0; };
  const double excused_before_s = excused_s();
  const Stopwatch stopwatch;
  std::vector<Sample> samples;
  while (true) {
    const double spent_s = stopwatch.elapsed_s() - (excused_s() - excused_before_s);
    const bool is_enough =
        samples.size() >= min_samples &&
        (spent_s + spent_s / static_cast<double>(samples.size()) > rules.budget_s ||
         samples.size() >= max_samples || is_steady(column(samples, &Sample::device_s)));
    if (rules.goes_on ? !rules.goes_on(samples.size(), is_enough) : is_enough) return samples;
    samples.push_back(call(lead_s));
  }
}

std::optional<double> least_step(std::vector<double> times_s) {
  for (double& time_s : times_s) time_s = std::round(time_s * 1e9);
  std::sort(times_s.begin(), times_s.end());
  std::optional<double> least_ns;
  for (std::size_t i = 1; i < times_s.size(); ++i) {
    // A tick that is no whole number of nanoseconds gives readings that are 1 ns apart.
    const double step_ns = times_s[i] - times_s[i - 1];
    if (step_ns > 1) least_ns = std::min(step_ns, least_ns.value_or(step_ns));
  }
  return least_ns ? std::optional(*least_ns / 1e9) : std::nullopt;
}

}  // namespace gpugauge
