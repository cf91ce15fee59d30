// The order in which a transform takes its axes, and what lies between them in memory.

#include "planner.hpp"

namespace stockham {
namespace {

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
  Itinerary(const Transform& transform, Arrays arrays, const Target& target, bool in_planes)
      : transform_(transform), arrays_(std::move(arrays)), target_(target), held_(arrays_.input) {
    for (const std::size_t axis : arrays_.axes) {
      if (arrays_.lengths[axis] > 1 || is_halved(axis)) axes_.push_back(axis);
    }
    if (axes_.empty()) axes_.push_back(arrays_.axes.front());
    if (!in_planes || axes_.size() < (arrays_.filter ? 3 : 2) || !has_whole_planes()) return;
    const std::size_t rows = arrays_.lengths[axes_[1]];
    const Step step{axes_[0], transform.kind == Kind::c2r ? Step::inverse : Step::forward};
    if (as_plane(whole(step), rows, target).empty()) return;
    plane_rows_ = rows;
    axes_.erase(axes_.begin() + 1);
  }

  [[nodiscard]] bool has_planes() const { return plane_rows_ > 1; }

  Route route() && {
    if (arrays_.filter) {
      add_convolution(*arrays_.filter);
    } else if (transform_.kind == Kind::c2r) {
      add_way_back(axes_.size());
    } else {
      const auto way = transform_.kind == Kind::c2c_inverse ? Step::inverse : Step::forward;
      for (const std::size_t axis : axes_) add({axis, way, axis == axes_.back()});
    }
    return std::move(route_);
  }

 private:
  [[nodiscard]] bool is_halved(std::size_t axis) const {
    return arrays_.is_real && axis == arrays_.axes.front();
  }

  /// Whether the first two axes are the fastest two, in order, and the second is not cut short.
  [[nodiscard]] bool has_whole_planes() const {
    const std::size_t slower = axes_[1];
    for (std::size_t axis = slower + 1; axis < arrays_.lengths.size(); ++axis) {
      if (axis != axes_[0] && arrays_.lengths[axis] > 1) return false;
    }
    const std::size_t rows = arrays_.lengths[slower];
    return slower < axes_[0] && arrays_.input.axes[slower].extent == rows &&
           arrays_.output.axes[slower].extent == rows;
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
    stage.in.window = transform_.window;
    if (held_.is_real && !arrays_.is_real) stage.in.form = Form::real;
    if (!step.is_last) return stage;
    stage.writes_decibels = transform_.kind == Kind::power || transform_.kind == Kind::spectrogram;
    if (!arrays_.filter) stage.out.scale = transform_.scale;
    return stage;
  }

  void append(const Step& step, const Route& next) {
    route_.insert(route_.end(), next.begin(), next.end());
    held_ = after(step);
  }

  void add(const Step& step, const Filter& filter = {}) {
    Stage stage = whole(step);
    stage.filter = filter;
    const auto plan = !is_halved(step.axis)       ? complex_route
                      : step.way == Step::inverse ? to_real
                                                  : from_real;
    const Route next = step.axis == axes_[0] && has_planes() ? as_plane(stage, plane_rows_, target_)
                                                             : plan(stage, target_);
    if (next.empty()) {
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
  /// Those that need a transform, in the order of a forward one.
  std::vector<std::size_t> axes_;
  /// Above 1, the first of them stands for two.
  std::size_t plane_rows_ = 1;
  Route route_;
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

std::vector<Stage> plan_stages(const Transform& transform, const Target& target, bool in_planes) {
  Arrays arrays = arrays_of(transform);
  Itinerary itinerary(transform, arrays, target, in_planes);
  if (in_planes && !itinerary.has_planes()) return {};
  Route route = std::move(itinerary).route();
  if (!transform.in_place || route.size() > 1 || can_overwrite(route.front())) return route;
  const Array output = arrays.output;
  arrays.output = dense(output.type, output.is_real, output.extents());
  return joined(Itinerary(transform, arrays, target, in_planes).route(),
                copy(arrays.output, output, target));
}

}  // namespace stockham
