#include <cmath>
#include <limits>

#include "planner.hpp"

namespace stockham {
namespace {

constexpr std::size_t max_stages = 5;
constexpr std::size_t lengths_tried = 6;

/// Stages, of which each reads what the one before wrote. With none, the way tried does not work.
using Route = std::vector<Stage>;

double cost_of(const Route& route) {
  double total = route.empty() ? std::numeric_limits<double>::infinity() : 0;
  for (const Stage& stage : route) {
    total += (transfer_cost + stage.schedule.cost) *
             static_cast<double>(stage.lines_in(2) * stage.length);
  }
  return total;
}

void keep_cheaper(Route& best, Route other) {
  if (cost_of(other) < cost_of(best)) best = std::move(other);
}

Route joined(Route first, const Route& second) {
  if (first.empty() || second.empty()) return {};
  first.insert(first.end(), second.begin(), second.end());
  return first;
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
Side between(const Stage& stage, std::size_t points) {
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
  first.rest = others.length = whole.length / first_length;
  first.out = others.in = between(whole, whole.parts * whole.length);
  first.writes_decibels = false;
  others.parts = whole.parts * first_length;
  return {first, others};
}

// Each of the routes below takes an axis as one stage of the whole length, with no schedule.

Route in_one_stage(Stage whole, const Target& target) {
  const std::vector<Schedule> schedules = schedules_for(whole, target);
  if (schedules.empty()) return {};
  whole.schedule = schedules.front();
  return {whole};
}

Route in_stages(const Stage& whole, std::size_t count, const Target& target) {
  if (count == 1) return in_one_stage(whole, target);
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

/// The transform as a convolution with a chirp: one transform there, and one back.
Route by_bluestein(const Stage& whole, std::size_t padded_length, const Target& target) {
  Stage there = whole;
  there.length = padded_length;
  there.chirp_length = whole.length;
  Stage back = there;
  there.out = back.in = between(whole, padded_length);
  there.in.weights = Weights::chirp;
  there.out.weights = Weights::chirp_filter;
  there.out.conjugates = true;
  there.writes_decibels = false;
  back.out.weights = Weights::conjugate_chirp;
  back.out.conjugates = !whole.out.conjugates;
  return joined(in_fewest_stages(there, target), in_fewest_stages(back, target));
}

/// Splits the length or, if that is cheaper for one with a large prime factor, pads it for
/// Bluestein's algorithm. It cannot pair rows or untangle them.
Route in_several_stages(const Stage& whole, const Target& target) {
  Route best = in_fewest_stages(whole, target);
  if (rough_part(whole.length) == 1) return best;
  // Multiples of 256 split into stages whose tiles are aligned.
  const std::size_t least = divide_up(2 * whole.length - 1, 256);
  std::vector<std::size_t> multiples = smooth_numbers(least, 2 * least);
  multiples.resize(std::min<std::size_t>(multiples.size(), 3));
  for (const std::size_t multiple : multiples) {
    keep_cheaper(best, by_bluestein(whole, multiple * 256, target));
  }
  return best;
}

/// A real row in two stages, of which the second skips the parts that mirror others.
Route by_symmetry(const Stage& whole, const Target& target) {
  Route best;
  for (const std::size_t length : first_lengths(whole.length, 2)) {
    auto [first, second] = split(whole, length);
    second.out.form = Form::half_spectrum;
    second.out.points = whole.length;
    if (second.length % 2 == 0) {
      first.rest /= 2;
      first.in.form = Form::packed_real;
      first.out = second.in = between(whole, whole.length / 2);
      second.in.form = Form::packed_columns;
    } else {
      first.out = second.in = between(whole, second.active_parts() * second.length);
    }
    second.in.points = whole.length;
    keep_cheaper(best, joined(in_one_stage(first, target), in_one_stage(second, target)));
  }
  return best;
}

Route complex_route(const Stage& whole, const Target& target) {
  Route route = in_one_stage(whole, target);
  // A block may hold a strided line, and yet too few of them to use the memory that it touches.
  if (route.empty() || whole.columns > 1) keep_cheaper(route, in_several_stages(whole, target));
  return route;
}

/// A real axis as a complex one, of half the length where it is packed.
Stage in_forms(Stage whole, Form in, Form out) {
  whole.real_length = whole.length;
  whole.in.form = in;
  whole.out.form = out;
  if (in == Form::packed_real || out == Form::packed_real) whole.length /= 2;
  return whole;
}

Route from_real(const Stage& axis, const Target& target) {
  Route route =
      in_one_stage(axis.length % 2 == 0 ? in_forms(axis, Form::packed_real, Form::packed_spectrum)
                                        : in_forms(axis, Form::row_pair, Form::spectrum_pair),
                   target);
  if (!route.empty()) return route;
  Stage whole = in_forms(axis, Form::real, Form::whole);
  whole.out.points = axis.length / 2 + 1;
  route = by_symmetry(whole, target);
  keep_cheaper(route, in_several_stages(whole, target));
  return route;
}

Route to_real(const Stage& axis, const Target& target) {
  if (axis.length % 2 == 0) {
    Stage whole = in_forms(axis, Form::packed_spectrum, Form::packed_real);
    whole.in.points = whole.out.points = whole.length;
    return complex_route(whole, target);
  }
  Route paired = in_one_stage(in_forms(axis, Form::spectrum_pair, Form::row_pair), target);
  if (!paired.empty()) return paired;
  return in_several_stages(in_forms(axis, Form::half_spectrum, Form::real), target);
}

/// What a transform reads, writes or passes from one axis to the next. The batch is an axis too.
struct Array {
  Type type = Type::f32;
  bool is_real = false;
  Dimensions axes{};
};

Array dense(Type type, bool is_real, const std::vector<std::size_t>& extents) {
  Dimensions axes(extents.size());
  for (std::size_t i = axes.size(), stride = 1; i-- > 0; stride *= extents[i]) {
    axes[i] = {extents[i], stride};
  }
  return {type, is_real, axes};
}

/// Joins the axes that one stride can walk.
Dimensions merged(Dimensions::const_iterator begin, Dimensions::const_iterator end,
                  std::size_t stride) {
  Dimensions axes{{1, stride}};
  for (auto axis = begin; axis != end; ++axis) {
    Dimension& last = axes.back();
    if (last.extent == 1 || last.stride == axis->extent * axis->stride) {
      last = {last.extent * axis->extent, axis->stride};
    } else if (axis->extent > 1) {
      axes.push_back(*axis);
    }
  }
  return axes;
}

Stage whole_axis(const Array& in, const Array& out, std::size_t axis, std::size_t length,
                 bool is_inverse) {
  const auto side = [&](const Array& array) -> Side {
    const auto own = array.axes.begin() + static_cast<std::ptrdiff_t>(axis);
    return {.type = array.type,
            .is_real = array.is_real,
            .rows = merged(array.axes.begin(), own, own->extent * own->stride),
            .stride = own->stride,
            .columns = merged(own + 1, array.axes.end(), 1),
            .points = length,
            .conjugates = is_inverse};
  };
  Stage stage{
      .computes_in_f64 = in.type == Type::f64, .length = length, .in = side(in), .out = side(out)};
  for (const Dimension& slower : stage.in.rows) stage.rows *= slower.extent;
  for (const Dimension& faster : stage.in.columns) stage.columns *= faster.extent;
  return stage;
}

}  // namespace

std::size_t bytes_of(Type type) {
  switch (type) {
    case Type::f32:
      return 4;
    case Type::f64:
      return 8;
  }
  throw std::invalid_argument("stockham: unknown type");
}

std::vector<Stage> plan_stages(const Transform& transform, const Target& target) {
  const Kind kind = transform.kind;
  const bool is_real = kind != Kind::c2c && kind != Kind::c2c_inverse;
  const bool is_inverse = kind == Kind::c2r || kind == Kind::c2c_inverse;
  std::vector<std::size_t> lengths = transform.shape;
  lengths.insert(lengths.begin(), transform.batch);
  std::vector<std::size_t> bins = lengths;
  if (is_real) bins.back() = bins.back() / 2 + 1;
  const Array signal = dense(transform.type, is_real, lengths);
  const Array spectrum = dense(transform.type, false, bins);
  const Array results = dense(transform.type, kind == Kind::power, bins);

  const std::size_t fastest = lengths.size() - 1;
  std::vector<std::size_t> order;
  for (std::size_t axis = fastest; axis > 0; --axis) {
    if (lengths[axis] > 1 || (is_real && axis == fastest)) order.push_back(axis);
  }
  if (order.empty()) order.push_back(fastest);
  if (kind == Kind::c2r) std::reverse(order.begin(), order.end());

  std::vector<Stage> stages;
  for (const std::size_t axis : order) {
    const Array& in = axis == order.front() && kind != Kind::c2r ? signal : spectrum;
    const Array& out = axis != order.back() ? spectrum : kind == Kind::c2r ? signal : results;
    Stage whole = whole_axis(in, out, axis, lengths[axis], is_inverse);
    whole.writes_decibels = kind == Kind::power && axis == order.back();
    const auto plan = !is_real || axis != fastest ? complex_route
                      : is_inverse                ? to_real
                                                  : from_real;
    const Route route = plan(whole, target);
    if (route.empty()) {
      throw Unsupported("a length of " + std::to_string(lengths[axis]) +
                        " needs more than the device's " +
                        std::to_string(target.block_shared_bytes) + " bytes of local memory and " +
                        std::to_string(target.block_threads) + " threads a block");
    }
    stages.insert(stages.end(), route.begin(), route.end());
  }
  return stages;
}

}  // namespace stockham
