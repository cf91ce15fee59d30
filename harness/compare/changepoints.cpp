#include "compare/changepoints.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// One value at a new level may be a spike, and a short slope may be a step.
constexpr std::size_t shortest_level = 2;
constexpr std::size_t shortest_slope = 5;

std::vector<double> rises_of(std::span<const double> values) {
  std::vector<double> rises;
  for (std::size_t i = 1; i < values.size(); ++i) rises.push_back(values[i] - values[i - 1]);
  return rises;
}

/// From neighbours' differences, of which a step or a spike spoils only a few, and a drift none.
double noise_of(const std::vector<double>& values) {
  const std::vector<double> rises = rises_of(values);
  const double centre = median(rises);
  const double far = 4 * robust_deviation(rises);
  std::vector<double> squares;
  for (const double rise : rises) {
    if (std::abs(rise - centre) <= far) squares.push_back((rise - centre) * (rise - centre));
  }
  return std::sqrt(mean(squares) / 2);
}

void flatten_spikes(std::vector<double>& values, double noise) {
  const auto mend = [noise](double& value, double expected) {
    if (std::abs(value - expected) > 3 * noise) value = expected;
  };
  const std::size_t last = values.size() - 1;
  for (std::size_t i = 1; i < last; ++i) {
    mend(values[i], median({values[i - 1], values[i], values[i + 1]}));
  }
  // An end has one neighbour, so it is held to the trend there.
  const std::size_t near = std::min<std::size_t>(values.size(), 8);
  mend(values[0], values[1] - median(rises_of(std::span(values).first(near))));
  mend(values[last], values[last - 1] + median(rises_of(std::span(values).last(near))));
}

/// A level or a straight line through the values from `begin` up to `end`.
struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  double level = 0;
  double slope = 0;

  [[nodiscard]] double at(std::size_t i) const {
    return level + slope * (static_cast<double>(i) - static_cast<double>(begin + end - 1) / 2);
  }
  /// Of `at` at either end, where the noise is 1.
  [[nodiscard]] double end_variance() const {
    return (slope == 0 ? 1 : 4) / static_cast<double>(end - begin);
  }
};

/// The stretches with the least squared error, where each one, and each slope, has a price that
/// noise alone seldom pays. This is optimal partitioning, in quadratic time.
std::vector<Stretch> fit_stretches(const std::vector<double>& values, double noise) {
  const std::size_t count = values.size();
  const double log_count = std::log(static_cast<double>(count));
  // Few values tell the noise poorly.
  const double variance = noise * noise * (1 + 10 / static_cast<double>(count));
  const double stretch_price = (3 * log_count + 4) * variance;
  const double slope_price = (log_count + 4) * variance;

  // Of the best fit of the first so many values: its cost, and its last stretch.
  std::vector<double> costs(count + 1, std::numeric_limits<double>::infinity());
  std::vector<Stretch> lasts(count + 1);
  costs[0] = 0;
  for (std::size_t begin = 0; begin < count; ++begin) {
    double sum = 0;
    double squares = 0;
    double moment = 0;
    double length = 0;
    for (std::size_t end = begin + 1; end <= count; ++end) {
      const double value = values[end - 1] - values[begin];
      sum += value;
      squares += value * value;
      moment += value * length++;
      if (end - begin < shortest_level) continue;
      const double level = sum / length;
      const double covariance = moment - sum * (length - 1) / 2;
      const double slope = covariance * 12 / (length * (length * length - 1));
      const double saving = slope * covariance - slope_price;
      const bool slopes = end - begin >= shortest_slope && saving > 0;
      const double cost =
          costs[begin] + stretch_price + squares - sum * level - (slopes ? saving : 0);
      if (cost >= costs[end]) continue;
      costs[end] = cost;
      lasts[end] = {begin, end, values[begin] + level, slopes ? slope : 0};
    }
  }
  std::vector<Stretch> stretches;
  for (std::size_t end = count; end > 0; end = lasts[end].begin) stretches.push_back(lasts[end]);
  std::ranges::reverse(stretches);
  return stretches;
}

/// A step of exactly `least_size` measures less than that half the time, hence the margin.
bool is_step(const Stretch& left, const Stretch& right, double least_size, double noise) {
  const double error = noise * std::sqrt(left.end_variance() + right.end_variance());
  const double jump = right.at(right.begin) - left.at(left.end - 1);
  const double beyond_slopes = std::min(std::abs(jump - left.slope), std::abs(jump - right.slope));
  return beyond_slopes > 3.5 * error && std::abs(jump) + 2.5 * error >= least_size;
}

/// Each swing of the fit from one extreme to the next. Steps too small to name add up in it.
void add_drifts(const std::vector<double>& fit, std::size_t begin, std::size_t end,
                double least_size, std::vector<Shift>& shifts) {
  std::size_t lowest = begin;
  std::size_t highest = begin;
  for (std::size_t i = begin; i < end; ++i) {
    if (fit[i] <= fit[lowest]) lowest = i;
    if (fit[i] >= fit[highest]) highest = i;
    const double range = fit[highest] - fit[lowest];
    if (range == 0 || range < least_size) continue;
    const std::size_t from = std::min(lowest, highest);
    const double sign = from == lowest ? 1 : -1;
    std::size_t to = i;
    for (; i < end && sign * (fit[to] - fit[i]) <= least_size; ++i) {
      if (sign * (fit[i] - fit[to]) > 0) to = i;
    }
    shifts.push_back({false, from, to, fit[from], fit[to]});
    lowest = highest = i = to;
  }
}

}  // namespace

std::vector<Shift> find_shifts(std::vector<double> values, double least_size, double least_noise) {
  if (values.size() < 2 * shortest_level) return {};
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (highest - lowest <= least_size / 2) return {};
  const double noise = std::max(noise_of(values), least_noise);
  flatten_spikes(values, noise);
  const std::vector<Stretch> stretches = fit_stretches(values, noise);

  std::vector<double> fit;
  for (const Stretch& stretch : stretches) {
    for (std::size_t i = stretch.begin; i < stretch.end; ++i) fit.push_back(stretch.at(i));
  }
  std::vector<Shift> shifts;
  std::size_t since_step = 0;
  for (std::size_t i = 1; i < stretches.size(); ++i) {
    if (!is_step(stretches[i - 1], stretches[i], least_size, noise)) continue;
    const std::size_t first = stretches[i].begin;
    add_drifts(fit, since_step, first, least_size, shifts);
    shifts.push_back({true, first - 1, first, fit[first - 1], fit[first]});
    since_step = first;
  }
  add_drifts(fit, since_step, fit.size(), least_size, shifts);
  return shifts;
}

}  // namespace gpugauge
