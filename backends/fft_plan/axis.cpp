#include "fft_plan/axis.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "fft_plan/cost.hpp"
#include "fft_plan/factors.hpp"
#include "fft_plan/schedule.hpp"

namespace gpugauge::fft {
namespace {

constexpr std::size_t max_stages = 5;
constexpr std::size_t lengths_tried = 6;

/// The lengths nearest to an even split. Only a first stage can convolve, so it takes every large
/// prime.
std::vector<std::size_t> first_lengths(std::size_t length, std::size_t stage_count) {
  std::vector<std::size_t> lengths = divisors(length);
  const std::size_t rough = rough_part(length);
  std::erase_if(lengths, [&](std::size_t first) {
    return first == 1 || first == length || first % rough != 0;
  });
  const double even = std::log2(static_cast<double>(length)) / static_cast<double>(stage_count);
  const auto distance = [even](std::size_t first) {
    return std::abs(std::log2(static_cast<double>(first)) - even);
  };
  std::stable_sort(lengths.begin(), lengths.end(),
                   [&](std::size_t a, std::size_t b) { return distance(a) < distance(b); });
  lengths.resize(std::min(lengths.size(), stage_count == 2 ? lengths_tried : 2));
  return lengths;
}

/// The stage that does `first_length` of the whole, and what is left after it.
std::pair<Stage, Stage> split(const Stage& whole, std::size_t first_length) {
  const std::size_t points = whole.parts * whole.length;
  const Side between{.row_pitch = points * whole.columns, .points = points};
  Stage first = whole;
  first.length = first_length;
  first.rest = whole.length / first_length;
  first.sink = Sink::complex;
  first.out = between;
  first.writes_decibels = false;
  Stage others = whole;
  others.length = first.rest;
  others.parts = whole.parts * first_length;
  others.source = Source::complex;
  others.in = between;
  return {first, others};
}

Route joined(Route first, const Route& second) {
  if (first.stages.empty() || second.stages.empty()) return {};
  first.stages.insert(first.stages.end(), second.stages.begin(), second.stages.end());
  return first;
}

Route route_in_stages(const Stage& whole, std::size_t count, const Limits& limits) {
  if (count == 1) return route_in_one_stage(whole, limits);
  Route best;
  for (const std::size_t length : first_lengths(whole.length, count)) {
    const auto [first, others] = split(whole, length);
    const Route start = route_in_one_stage(first, limits);
    if (!start.stages.empty()) {
      best.keep_cheaper(joined(start, route_in_stages(others, count - 1, limits)));
    }
  }
  return best;
}

Route route_in_fewest_stages(const Stage& whole, const Limits& limits) {
  Route route;
  for (std::size_t count = 2; count <= max_stages; ++count) {
    const bool has_fewest = !route.stages.empty();
    route.keep_cheaper(route_in_stages(whole, count, limits));
    if (has_fewest) break;
  }
  return route;
}

/// The transform as a convolution with a chirp: one transform there, and one back.
Route route_by_convolution(const Stage& whole, std::size_t padded_length, const Limits& limits) {
  Stage there = whole;
  there.length = padded_length;
  there.chirp_length = whole.length;
  Stage back = there;
  back.source = Source::complex;
  back.in = {.row_pitch = padded_length * whole.columns, .points = padded_length};
  back.out.weights = Weights::conjugate_chirp;
  back.out.conjugates = !whole.out.conjugates;
  there.in.weights = Weights::chirp;
  there.sink = Sink::complex;
  there.out = {back.in.row_pitch, padded_length, /*conjugates=*/true, Weights::filter};
  there.writes_decibels = false;
  return joined(route_in_fewest_stages(there, limits), route_in_fewest_stages(back, limits));
}

}  // namespace

double Route::cost() const {
  double total = stages.empty() ? std::numeric_limits<double>::infinity() : 0;
  for (const Stage& stage : stages) {
    total +=
        (trip_cost + stage.schedule.cost) * static_cast<double>(stage.lines_in(2) * stage.length);
  }
  return total;
}

void Route::keep_cheaper(Route other) {
  if (other.cost() < cost()) stages = std::move(other.stages);
}

Route route_in_one_stage(Stage whole, const Limits& limits) {
  const std::vector<Schedule> schedules = schedules_for(whole, limits);
  if (schedules.empty()) return {};
  whole.schedule = schedules.front();
  return {{whole}};
}

Route route_in_several_stages(const Stage& whole, const Limits& limits) {
  Route best = route_in_fewest_stages(whole, limits);
  if (rough_part(whole.length) == 1) return best;
  // Multiples of 256 split into stages whose tiles are aligned.
  const std::size_t least = (2 * whole.length - 1 + 255) / 256;
  std::vector<std::size_t> multiples = smooth_numbers(least, 2 * least);
  multiples.resize(std::min<std::size_t>(multiples.size(), 3));
  for (const std::size_t multiple : multiples) {
    best.keep_cheaper(route_by_convolution(whole, multiple * 256, limits));
  }
  return best;
}

Route route_by_symmetry(const Stage& whole, const Limits& limits) {
  Route best;
  for (const std::size_t length : first_lengths(whole.length, 2)) {
    auto [first, second] = split(whole, length);
    second.sink = Sink::half_spectrum;
    second.out.points = whole.length;
    if (second.length % 2 == 0) {
      first.source = Source::complex;
      first.rest /= 2;
      first.in = first.out =
          second.in = {.row_pitch = whole.length / 2, .points = whole.length / 2};
      second.source = Source::packed_columns;
      second.in.points = whole.length;
    } else {
      first.out.points = first.out.row_pitch = second.in.row_pitch =
          second.active_parts() * second.length;
    }
    best.keep_cheaper(
        joined(route_in_one_stage(first, limits), route_in_one_stage(second, limits)));
  }
  return best;
}

}  // namespace gpugauge::fft
