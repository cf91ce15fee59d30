// The order in which a transform takes its axes, and what lies between them in memory.

#include "planner.hpp"

namespace stockham {
namespace {

/// Smaller ones gain nothing from sharing an axis, which spares the search.
constexpr std::size_t least_plane_points = 256;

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

/// The array as the stages of one axis see it. They read or write `numbers` along it.
View view_of(const Array& array, std::size_t axis, std::size_t numbers) {
  const auto own = array.axes.begin() + static_cast<std::ptrdiff_t>(axis);
  return {.type = array.type,
          .is_real = array.is_real,
          .rows = merged(array.axes.begin(), own, own->extent * own->stride),
          .stride = own->stride,
          .columns = merged(own + 1, array.axes.end(), 1),
          .extent = own->extent < numbers ? std::optional(own->extent) : std::nullopt,
          .is_aligned = array.is_aligned};
}

Stage whole_axis(View in, View out, std::size_t length, bool is_inverse) {
  in.points = out.points = length;
  in.conjugates = out.conjugates = is_inverse;
  const bool in_f64 = in.type == Type::f64;
  Stage stage{
      .computes_in_f64 = in_f64, .length = length, .in = std::move(in), .out = std::move(out)};
  for (const Dimension& slower : stage.in.rows) stage.rows *= slower.extent;
  for (const Dimension& faster : stage.in.columns) stage.columns *= faster.extent;
  return stage;
}

/// Makes two axes of one: its phases, and then the rows of a plane. In a signal a plane's rows lie
/// `phases` apart, and in a spectrum they are neighbours.
void share_axis(Arrays& arrays, std::size_t axis, std::size_t plane_rows, bool ends_as_signal) {
  const std::size_t phases = arrays.lengths[axis] / plane_rows;
  const auto next = static_cast<std::ptrdiff_t>(axis + 1);
  for (Array* array : {&arrays.input, &arrays.spectrum, &arrays.output}) {
    const bool is_signal = array == (ends_as_signal ? &arrays.output : &arrays.input);
    const std::size_t stride = array->axes[axis].stride;
    array->axes[axis] = {phases, stride * (is_signal ? 1 : plane_rows)};
    array->axes.insert(array->axes.begin() + next, {plane_rows, stride * (is_signal ? phases : 1)});
  }
  arrays.lengths[axis] = phases;
  arrays.lengths.insert(arrays.lengths.begin() + next, plane_rows);
  for (std::size_t& each : arrays.axes) each += each > axis ? 1 : 0;
  arrays.axes.insert(std::ranges::find(arrays.axes, axis), axis + 1);
}

/// Those that need a transform, in the order of a forward one.
std::vector<std::size_t> axes_to_transform(const Arrays& arrays) {
  std::vector<std::size_t> axes;
  for (const std::size_t axis : arrays.axes) {
    if (arrays.lengths[axis] > 1 || (arrays.is_real && axis == arrays.axes.front())) {
      axes.push_back(axis);
    }
  }
  if (axes.empty()) axes.push_back(arrays.axes.front());
  return axes;
}

bool is_whole(const Arrays& arrays, std::size_t axis) {
  const std::size_t length = arrays.lengths[axis];
  return arrays.input.axes[axis].extent == length && arrays.output.axes[axis].extent == length;
}

/// What the stages of one axis do.
struct Step {
  std::size_t axis = 0;
  enum { forward, inverse, there_and_back } way = forward;
  /// Whether they write the transform's output.
  bool is_last = false;
};

/// Plans a transform's axes in turn. Each reads what the one before wrote. An axis is padded as
/// late as can be and cropped as early, so the other axes' stages skip those lines.
class Itinerary {
 public:
  Itinerary(const Transform& transform, Arrays arrays, const Target& target, Planes planes)
      : transform_(transform),
        arrays_(std::move(arrays)),
        target_(target),
        planes_(planes),
        axes_(axes_to_transform(arrays_)) {
    if (planes.rows > 1) {
      const std::size_t second = axes_[1];
      const std::size_t phases = arrays_.lengths[second] / planes.rows;
      if (phases > 1) {
        shared_axis_ = {planes.rows, phases};
        share_axis(arrays_, second, planes.rows, transform.kind == Kind::c2r);
        axes_ = axes_to_transform(arrays_);
      }
      axes_.erase(axes_.begin() + 1);
      if (planes.joins_third_axis) axes_.erase(axes_.begin() + 2);
    }
    held_ = arrays_.input;
  }

  /// With no stages, the planes or their phases do not fit a block.
  Route route() && {
    if (arrays_.filter) {
      add_convolution(*arrays_.filter);
    } else if (transform_.kind == Kind::c2r) {
      add_way_back(axes_.size());
    } else {
      const auto way = transform_.kind == Kind::c2c_inverse ? Step::inverse : Step::forward;
      for (const std::size_t axis : axes_) add({axis, way, axis == axes_.back()});
    }
    return has_failed_ ? Route{} : std::move(route_);
  }

 private:
  [[nodiscard]] bool is_halved(std::size_t axis) const {
    return arrays_.is_real && axis == arrays_.axes.front();
  }

  [[nodiscard]] bool has_phases(const Step& step) const {
    return shared_axis_.phases > 1 && step.axis == axes_[1];
  }

  [[nodiscard]] Array after(const Step& step) const {
    if (step.is_last) return arrays_.output;
    const bool comes_back = arrays_.filter && step.way == Step::forward;
    std::vector<std::size_t> extents = held_.extents();
    extents[step.axis] = (comes_back ? arrays_.spectrum : arrays_.output).axes[step.axis].extent;
    return dense(arrays_.spectrum.type, is_halved(step.axis) && step.way != Step::forward, extents);
  }

  [[nodiscard]] Stage whole(const Step& step) const {
    const std::size_t length = arrays_.lengths[step.axis];
    const std::size_t bins = arrays_.spectrum.axes[step.axis].extent;
    const bool is_inverse = step.way == Step::inverse;
    Stage stage =
        whole_axis(view_of(held_, step.axis, is_inverse ? bins : length),
                   view_of(after(step), step.axis, step.way == Step::forward ? bins : length),
                   length, is_inverse);
    if (has_phases(step)) combine_phases(stage, step);
    stage.in.window = transform_.window;
    if (held_.is_real && !arrays_.is_real) stage.in.form = Form::real;
    if (!step.is_last) return stage;
    stage.writes_decibels = transform_.kind == Kind::power || transform_.kind == Kind::spectrogram;
    if (!arrays_.filter) stage.out.scale = transform_.scale;
    return stage;
  }

  void combine_phases(Stage& stage, const Step& step) const {
    if (planes_.joins_third_axis) {
      const std::size_t third = step.axis - 1;
      stage.in.rows = view_of(held_, third, 0).rows;
      stage.out.rows = view_of(after(step), third, 0).rows;
      stage.rows /= arrays_.lengths[third];
      stage.inner_length = stage.length;
      stage.in.points = stage.out.points = stage.length *= arrays_.lengths[third];
    }
    stage.shared_axis = shared_axis_;
    (transform_.kind == Kind::c2r ? stage.out : stage.in).weights = Weights::twiddles;
  }

  void append(const Step& step, const Route& next) {
    route_.insert(route_.end(), next.begin(), next.end());
    held_ = after(step);
  }

  void add(const Step& step, const Filter& filter = {}) {
    Stage stage = whole(step);
    stage.filter = filter;
    const auto plan = has_phases(step)            ? in_one_stage
                      : !is_halved(step.axis)     ? complex_route
                      : step.way == Step::inverse ? to_real
                                                  : from_real;
    const bool is_plane = step.axis == axes_[0] && planes_.rows > 1;
    const Route next = has_failed_ ? Route{}
                       : is_plane  ? as_plane(stage, planes_.rows, target_)
                                   : plan(stage, target_);
    has_failed_ = next.empty();
    if (has_failed_ && planes_.rows == 1) {
      throw Unsupported("a length of " + std::to_string(stage.length) +
                        " needs more than the device's " +
                        std::to_string(target_.block_shared_bytes) + " bytes of local memory and " +
                        std::to_string(target_.block_threads) + " threads a block");
    }
    append(step, next);
  }

  /// The inverse of the first `count` axes.
  void add_way_back(std::size_t count) {
    for (std::size_t i = count; i-- > 0;) add({axes_[i], Step::inverse, i == 0});
  }

  void add_convolution(const Array& bins) {
    const std::size_t others = axes_.size() - 1;
    for (std::size_t i = 0; i < others; ++i) add({axes_[i]});

    const Step step{axes_.back(), Step::there_and_back, others == 0};
    const View view = view_of(bins, step.axis, 0);
    Stage turn = whole(step);
    turn.filter = {Filtering::on_reading, bins.type,   transform_.scale, view.rows,
                   view.stride,           view.columns};
    for (const std::size_t axis : arrays_.axes) {
      turn.filter.scale /= static_cast<long double>(arrays_.lengths[axis]);
    }
    if (const Route joint = round_trip(turn, target_); !joint.empty()) {
      append(step, joint);
    } else {
      add({step.axis});
      add({step.axis, Step::inverse, step.is_last}, turn.filter);
    }
    add_way_back(others);
  }

  const Transform& transform_;
  Arrays arrays_;
  const Target& target_;
  Planes planes_;
  /// With planes, the first stands for two, and so may the second.
  std::vector<std::size_t> axes_;
  SharedAxis shared_axis_;
  Route route_;
  bool has_failed_ = false;
  /// What the route so far has written.
  Array held_;
};

/// A transform of length 1 copies.
Route copy(Array from, Array to, const Target& target) {
  const std::size_t axis = from.axes.size();
  from.axes.emplace_back();
  to.axes.emplace_back();
  return as_copy(whole_axis(view_of(from, axis, 1), view_of(to, axis, 1), 1, false), target);
}

}  // namespace

bool can_overwrite(const Stage& stage) {
  const auto in_bytes = [](const View& view, Dimensions axes) {
    for (Dimension& axis : axes) axis.stride *= axis.extent > 1 ? view.number_bytes() : 0;
    return axes;
  };
  const View& in = stage.in;
  const View& out = stage.out;
  const bool has_whole_rows = !stage.writes_across() && in.stride == 1 && out.stride == 1;
  const bool has_same_points = stage.parts == 1 && in.number_bytes() == out.number_bytes() &&
                               in.form == out.form && in.stride == out.stride &&
                               in.columns == out.columns;
  return in_bytes(in, in.rows) == in_bytes(out, out.rows) && (has_whole_rows || has_same_points);
}

std::vector<Planes> ways_to_planes(const Transform& transform) {
  const Arrays arrays = arrays_of(transform);
  const std::vector<std::size_t> axes = axes_to_transform(arrays);
  if (axes.size() < (arrays.filter ? 3 : 2)) return {};
  // The first two axes must be the fastest two, in order, and the second must not be cut short.
  const std::size_t second = axes[1];
  if (second > axes[0] || !is_whole(arrays, second)) return {};
  for (std::size_t axis = second + 1; axis < arrays.lengths.size(); ++axis) {
    if (axis != axes[0] && arrays.lengths[axis] > 1) return {};
  }
  const std::size_t length = arrays.lengths[second];
  std::vector<Planes> ways{{length}};
  if (arrays.filter) return ways;

  const Dimensions& bins = (transform.kind == Kind::c2r ? arrays.input : arrays.output).axes;
  const bool can_join = axes.size() > 2 && axes[2] + 1 == second && is_whole(arrays, axes[2]) &&
                        bins[axes[2]].stride == length * bins[second].stride;
  for (const std::size_t rows : divisors(length)) {
    if (rows == 1 || rows == length || rows * arrays.lengths[axes[0]] < least_plane_points) {
      continue;
    }
    ways.push_back({rows});
    if (can_join && length / rows <= largest_radix) ways.push_back({rows, true});
  }
  return ways;
}

std::vector<Stage> plan_stages(const Transform& transform, const Target& target, Planes planes) {
  Arrays arrays = arrays_of(transform);
  Route route = Itinerary(transform, arrays, target, planes).route();
  if (!transform.in_place || route.size() != 1 || can_overwrite(route.front())) return route;
  const Array output = arrays.output;
  arrays.output = dense(output.type, output.is_real, output.extents());
  return joined(Itinerary(transform, arrays, target, planes).route(),
                copy(arrays.output, output, target));
}

}  // namespace stockham
