// The ways to transform one axis, in one stage or in several.

#include <cmath>
#include <limits>

#include "planner.hpp"

namespace stockham {
namespace {

constexpr std::size_t max_stages = 5;
constexpr std::size_t lengths_tried = 6;

double cost_of(const Route& route) {
  double total = route.empty() ? std::numeric_limits<double>::infinity() : 0;
  for (const Stage& stage : route) total += stage.schedule.cost_ns;
  return total;
}

void keep_cheaper(Route& best, Route other) {
  if (cost_of(other) < cost_of(best)) best = std::move(other);
}

/// The lengths nearest to an even split. Only a first stage can use Bluestein's algorithm, so it
/// takes every large prime.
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

/// What lies between two stages of one axis: dense rows, in the type that they compute in.
View between(const Stage& stage, std::size_t points) {
  return {.type = stage.computes_in_f64 ? Type::f64 : Type::f32,
          .rows = {{stage.rows, points * stage.columns}},
          .stride = stage.columns,
          .columns = {{stage.columns, 1}},
          .points = points};
}

/// The stage that does `first_length` of the whole, and what is left after it.
std::pair<Stage, Stage> split(const Stage& whole, std::size_t first_length) {
  Stage first = whole;
  Stage others = whole;
  first.length = first_length;
  others.length = whole.length / first_length;
  first.rest = others.length * whole.rest;
  first.out = others.in = between(whole, whole.parts * whole.length * whole.rest);
  first.writes_decibels = false;
  (whole.is_round_trip() ? first : others).filter = {};
  others.parts = whole.parts * first_length;
  return {first, others};
}

Route in_fewest_stages(const Stage& whole, const Target& target);

/// The last stage of a transform is also the first of its inverse, whose others follow.
Route there_and_back(const Stage& last, const Target& target) {
  Stage turn = last;
  Stage back = last;
  turn.out = back.in = between(last, last.parts * last.length);
  turn.writes_decibels = false;
  back.filter = {};
  std::swap(back.parts, back.length);
  if (last.in.form == Form::packed_columns) {
    turn.out = between(last, lower_parts_of(last.parts) * last.length);
    turn.out.form = Form::lower_parts;
    turn.out.points = last.real_length;
    back.in = turn.out;
    back.parts /= 2;
    back.out.form = Form::packed_real;
    back.out.conjugates = false;
  }
  const Route home = in_one_stage(back, target);
  return joined(in_one_stage(turn, target), home.empty() ? in_fewest_stages(back, target) : home);
}

Route in_stages(const Stage& whole, std::size_t count, const Target& target) {
  if (count == 1) {
    return whole.is_round_trip() ? there_and_back(whole, target) : in_one_stage(whole, target);
  }
  Route best;
  for (const std::size_t length : first_lengths(whole.length, count)) {
    const auto [first, others] = split(whole, length);
    const Route start = in_one_stage(first, target);
    if (!start.empty()) keep_cheaper(best, joined(start, in_stages(others, count - 1, target)));
  }
  return best;
}

Route in_fewest_stages(const Stage& whole, const Target& target) {
  Route route;
  for (std::size_t count = 2; count <= max_stages; ++count) {
    const bool has_fewest = !route.empty();
    keep_cheaper(route, in_stages(whole, count, target));
    if (has_fewest) break;
  }
  return route;
}

/// The transform as a convolution with a chirp. Only its first stage reads the caller's filter.
Route by_bluestein(const Stage& whole, std::size_t padded_length, const Target& target) {
  Stage padded = whole;
  padded.length = padded_length;
  padded.chirp_length = whole.length;
  padded.filter = {Filtering::chirp_round_trip};
  padded.in.weights = Weights::chirp;
  padded.out.weights = Weights::conjugate_chirp;
  padded.out.conjugates = !whole.out.conjugates;
  Route route = in_fewest_stages(padded, target);
  if (!route.empty()) route.front().filter = whole.filter;
  return route;
}

/// Splits the length or, if that is cheaper for one with a large prime factor, pads it for
/// Bluestein's algorithm. It cannot pair rows or untangle them.
Route in_several_stages(const Stage& whole, const Target& target) {
  Route best = in_fewest_stages(whole, target);
  if (rough_part(whole.length) == 1) return best;
  // The chirp must reach from the last point back to bin 0, and from point 0 to the last bin that
  // is written. It is even, so where those are all the bins, its two ends can share a place.
  const std::size_t lags = whole.length - 1 + std::min(whole.out.points, whole.length - 1);
  // Multiples of 256 split into stages whose tiles are aligned.
  const std::size_t least = divide_up(lags, 256);
  std::vector<std::size_t> multiples = smooth_numbers(least, 2 * least);
  multiples.resize(std::min<std::size_t>(multiples.size(), 3));
  for (const std::size_t multiple : multiples) {
    keep_cheaper(best, by_bluestein(whole, multiple * 256, target));
  }
  return best;
}

/// A real row in two stages or three, of which the last skips the parts that mirror others.
Route by_symmetry(const Stage& whole, std::size_t count, const Target& target) {
  Route best;
  if (count > 2 && rough_part(whole.length) > 1) return best;
  for (const std::size_t length : first_lengths(whole.length, count)) {
    auto [first, second] = split(whole, count == 2 ? length : whole.length / length);
    second.out.form = Form::half_spectrum;
    second.out.points = whole.length;
    if (second.length % 2 == 0) {
      first.rest /= 2;
      first.in.form = Form::packed_real;
      first.out = second.in = between(whole, whole.length / 2);
      second.in.form = Form::packed_columns;
    } else if (whole.is_round_trip()) {
      continue;
    } else {
      first.out = second.in = between(whole, second.active_parts() * second.length);
    }
    second.in.points = whole.length;
    keep_cheaper(best, joined(in_stages(first, count - 1, target), in_stages(second, 1, target)));
  }
  return best;
}

/// A real axis as a complex one, of half the length where it is packed.
Stage in_forms(Stage whole, Form in, Form out) {
  whole.real_length = whole.length;
  whole.in.form = in;
  whole.out.form = out;
  if (in == Form::packed_real || out == Form::packed_real) whole.length /= 2;
  return whole;
}

/// Only lines that lie end to end are paired.
Route as_pairs(const Stage& axis, Form in, Form out, const Target& target) {
  return axis.columns > 1 ? Route{} : in_one_stage(in_forms(axis, in, out), target);
}

/// A round trip never parts the two rows' spectra, so they must share their filter.
Route as_filtered_pairs(Stage turn, const Target& target) {
  const Dimensions& axes = turn.filter.rows;
  const auto sharers = [](const Dimension& axis) { return axis.stride == 0 ? axis.extent : 1; };
  const auto most = std::ranges::max_element(axes, {}, sharers);
  if (sharers(*most) < turn.rows) {
    if (sharers(*most) == 1) return {};
    turn.pairing.group_rows = most->extent;
    for (auto faster = most + 1; faster != axes.end(); ++faster) {
      turn.pairing.distance *= faster->extent;
    }
  }
  return as_pairs(turn, Form::row_pair, Form::row_pair, target);
}

}  // namespace

Route joined(Route first, const Route& second) {
  if (first.empty() || second.empty()) return {};
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Route in_one_stage(const Stage& whole, const Target& target) {
  Route route{whole};
  return take_cheapest(route.front(), schedules_for(whole, target), target) ? route : Route{};
}

Route complex_route(const Stage& whole, const Target& target) {
  Route route = in_one_stage(whole, target);
  // A block may hold a strided line, and yet too few of them to use the memory that it touches.
  if (route.empty() || whole.columns > 1) keep_cheaper(route, in_several_stages(whole, target));
  return route;
}

Route from_real(const Stage& axis, const Target& target) {
  Route route = axis.length % 2 == 0
                    ? in_one_stage(in_forms(axis, Form::packed_real, Form::packed_spectrum), target)
                    : as_pairs(axis, Form::row_pair, Form::spectrum_pair, target);
  if (!route.empty() && axis.columns == 1) return route;
  Stage whole = in_forms(axis, Form::real, Form::whole);
  whole.out.points = axis.length / 2 + 1;
  for (const std::size_t count : {2, 3}) keep_cheaper(route, by_symmetry(whole, count, target));
  keep_cheaper(route, complex_route(whole, target));
  return route;
}

Route to_real(const Stage& axis, const Target& target) {
  if (axis.length % 2 == 0) {
    Stage whole = in_forms(axis, Form::packed_spectrum, Form::packed_real);
    whole.in.points = whole.out.points = whole.length;
    return complex_route(whole, target);
  }
  Route paired = as_pairs(axis, Form::spectrum_pair, Form::row_pair, target);
  if (!paired.empty()) return paired;
  return complex_route(in_forms(axis, Form::half_spectrum, Form::real), target);
}

/// A real plane is packed as a real row is, unless its whole spectrum is wanted.
Route as_plane(Stage axis, std::size_t plane_rows, const Target& target) {
  if (axis.columns > 1 || axis.length <= 2) return {};
  axis.plane_rows = plane_rows;
  const bool is_even = axis.length % 2 == 0;
  if (axis.in.is_real && axis.in.form != Form::real) {
    axis = is_even ? in_forms(axis, Form::packed_real, Form::packed_spectrum)
                   : in_forms(axis, Form::real, Form::whole);
    axis.out.points = axis.real_length / 2 + 1;
  } else if (axis.out.is_real) {
    axis = is_even ? in_forms(axis, Form::packed_spectrum, Form::packed_real)
                   : in_forms(axis, Form::half_spectrum, Form::real);
  }
  return in_one_stage(axis, target);
}

Route round_trip(const Stage& axis, const Target& target) {
  if (rough_part(axis.length) > 1) return {};
  Stage turn = axis;
  turn.filter.use = Filtering::round_trip;
  turn.out.conjugates = true;
  if (!axis.in.is_real) return complex_route(turn, target);
  Route route = as_filtered_pairs(turn, target);
  // A stage each way would be fewer than the three that follow.
  if (!route.empty() || from_real(axis, target).size() == 1) return route;
  for (const std::size_t count : {2, 3}) {
    keep_cheaper(route, by_symmetry(in_forms(turn, Form::real, Form::whole), count, target));
  }
  return route;
}

Route as_copy(const Stage& axis, const Target& target) {
  const Form form = axis.in.is_real ? Form::real : Form::whole;
  return in_one_stage(in_forms(axis, form, form), target);
}

}  // namespace stockham
