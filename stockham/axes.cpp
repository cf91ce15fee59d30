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

/// Plans a transform's axes in turn. Each reads what the one before wrote.
class Itinerary {
 public:
  Itinerary(const Transform& transform, Arrays arrays, const Target& target, bool in_planes)
      : transform_(transform), arrays_(std::move(arrays)), target_(target) {
    for (std::size_t axis = arrays_.fastest + 1; axis-- > arrays_.slowest;) {
      if (arrays_.lengths[axis] > 1 || is_real(axis)) axes_.push_back(axis);
    }
    if (axes_.empty()) axes_.push_back(arrays_.fastest);
    const bool convolves =
        transform.kind == Kind::convolve_real || transform.kind == Kind::convolve_complex;
    if (!in_planes || axes_.size() < (convolves ? 3 : 2)) return;
    const std::size_t rows = arrays_.lengths[axes_[1]];
    const bool to_real = transform.kind == Kind::c2r;
    if (as_plane(whole(axes_[0], to_real, to_real, !to_real), rows, target).empty()) return;
    plane_rows_ = rows;
    axes_.erase(axes_.begin() + 1);
  }

  [[nodiscard]] bool has_planes() const { return plane_rows_ > 1; }

  Route route() && {
    switch (transform_.kind) {
      case Kind::r2c:
      case Kind::c2c:
      case Kind::c2c_inverse:
      case Kind::power:
      case Kind::spectrogram:
        for (const std::size_t axis : axes_) {
          add(axis, transform_.kind == Kind::c2c_inverse, axis == axes_.back());
        }
        break;
      case Kind::c2r:
        add_way_back(axes_.size());
        break;
      case Kind::convolve_real:
      case Kind::convolve_complex:
        add_convolution();
        break;
    }
    return std::move(route_);
  }

 private:
  [[nodiscard]] bool is_real(std::size_t axis) const {
    return arrays_.is_real && axis == arrays_.fastest;
  }

  [[nodiscard]] Stage whole(std::size_t axis, bool is_inverse, bool is_last, bool is_first) const {
    Stage stage = whole_axis(is_first ? arrays_.input : arrays_.spectrum,
                             is_last ? arrays_.output : arrays_.spectrum, axis,
                             arrays_.lengths[axis], is_inverse);
    stage.in.window = transform_.window;
    stage.writes_decibels =
        is_last && (transform_.kind == Kind::power || transform_.kind == Kind::spectrogram);
    return stage;
  }

  void append(const Route& next) { route_.insert(route_.end(), next.begin(), next.end()); }

  void add(std::size_t axis, bool is_inverse, bool is_last, const Filter& filter = {}) {
    Stage stage = whole(axis, is_inverse, is_last, route_.empty());
    stage.filter = filter;
    const auto plan = !is_real(axis) ? complex_route : is_inverse ? to_real : from_real;
    const Route next = axis == axes_[0] && plane_rows_ > 1 ? as_plane(stage, plane_rows_, target_)
                                                           : plan(stage, target_);
    if (next.empty()) {
      throw Unsupported("a length of " + std::to_string(stage.length) +
                        " needs more than the device's " +
                        std::to_string(target_.block_shared_bytes) + " bytes of local memory and " +
                        std::to_string(target_.block_threads) + " threads a block");
    }
    append(next);
  }

  /// The inverse of the fastest `count` axes.
  void add_way_back(std::size_t count) {
    for (std::size_t i = count; i-- > 0;) add(axes_[i], /*is_inverse=*/true, i == 0);
  }

  void add_convolution() {
    const std::size_t others = axes_.size() - 1;
    for (std::size_t i = 0; i < others; ++i) add(axes_[i], /*is_inverse=*/false, /*is_last=*/false);
    Stage turn = whole(axes_.back(), /*is_inverse=*/false, others == 0, others == 0);
    turn.filter = {Filtering::on_reading, transform_.type, product(transform_.shape),
                   arrays_.slowest == 0 ? transform_.batch : 1};
    const Route joint = round_trip(turn, target_);
    append(joint);
    if (joint.empty()) {
      add(axes_.back(), /*is_inverse=*/false, /*is_last=*/false);
      add(axes_.back(), /*is_inverse=*/true, others == 0, turn.filter);
    }
    add_way_back(others);
  }

  const Transform& transform_;
  Arrays arrays_;
  const Target& target_;
  /// Those that need a transform, fastest first.
  std::vector<std::size_t> axes_;
  /// Above 1, the first of them stands for two.
  std::size_t plane_rows_ = 1;
  Route route_;
};

/// A transform of length 1 copies.
Route copy(Array from, Array to, const Target& target) {
  from.axes.emplace_back();
  to.axes.emplace_back();
  return as_copy(whole_axis(from, to, from.axes.size() - 1, 1, false), target);
}

}  // namespace

bool can_overwrite(const Stage& stage) {
  const auto in_bytes = [](const Side& side, Dimensions axes) {
    for (Dimension& axis : axes) axis.stride *= axis.extent > 1 ? side.number_bytes() : 0;
    return axes;
  };
  const Side& in = stage.in;
  const Side& out = stage.out;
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
  std::vector<std::size_t> extents;
  for (const Dimension& axis : output.axes) extents.push_back(axis.extent);
  arrays.output = dense(output.type, output.is_real, extents);
  return joined(Itinerary(transform, arrays, target, in_planes).route(),
                copy(arrays.output, output, target));
}

}  // namespace stockham
