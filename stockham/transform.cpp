#include <cmath>
#include <numeric>

#include "planner.hpp"

namespace stockham {
namespace {

using Sizes = std::vector<std::size_t>;

/// No device holds more, and sizes up to this cannot overflow.
constexpr std::size_t most_numbers = std::size_t{1} << 40U;

void require(bool condition, const char* cause) {
  if (!condition) throw std::invalid_argument(std::string("stockham: ") + cause);
}

std::size_t bounded_product(std::size_t a, std::size_t b) {
  if (b > most_numbers / a) throw Unsupported("an array has more than 2^40 numbers");
  return a * b;
}

/// Whether the signal is real, and whether the input and the output are spectra.
struct Domains {
  bool is_real;
  bool reads_spectrum;
  bool writes_spectrum;
};

Domains domains_of(Kind kind) {
  switch (kind) {
    case Kind::r2c:
    case Kind::power:
    case Kind::spectrogram:
      return {true, false, true};
    case Kind::c2r:
      return {true, true, false};
    case Kind::convolve_real:
      return {true, false, false};
    case Kind::c2c:
    case Kind::c2c_inverse:
    case Kind::convolve_complex:
      return {false, false, false};
  }
  throw std::invalid_argument("stockham: unknown kind");
}

void set_strides(Array& array, const Sizes& strides) {
  if (strides.empty()) return;
  require(strides.size() == array.axes.size(), "give a stride for the batch and one for each axis");
  for (std::size_t i = 0; i < strides.size(); ++i) {
    array.axes[i].stride = strides[i];
    bounded_product(array.axes[i].extent, strides[i]);
  }
}

/// Whether each axis steps over all the axes with smaller strides.
bool is_nested(Dimensions axes) {
  std::ranges::sort(axes, {}, &Dimension::stride);
  std::size_t span = 1;
  for (const Dimension& axis : axes) {
    if (axis.extent > 1 && axis.stride < span) return false;
    span += (axis.extent - 1) * axis.stride;
  }
  return true;
}

/// Numbers the axes as `Arrays` does before it orders them: the batch is 0.
Sizes transformed_axes(const Transform& transform) {
  Sizes axes = transform.axes;
  if (axes.empty()) {
    axes.resize(transform.shape.size());
    std::iota(axes.begin(), axes.end(), 0);
  }
  for (const std::size_t axis : axes) {
    require(axis < transform.shape.size(), "an axis is beyond the shape");
    require(std::ranges::count(axes, axis) == 1, "an axis is named twice");
  }
  for (std::size_t& axis : axes) ++axis;
  return axes;
}

void check_fields(const Transform& transform) {
  const Kind kind = transform.kind;
  require(!transform.shape.empty(), "the shape is empty");
  for (const std::optional<Type> other : {transform.output_type, transform.filter_type}) {
    require(
        !other || (*other != Type::i16 && (other == Type::f64) == (transform.type == Type::f64)),
        "f64 mixes with no other type, and only an input can be i16");
  }
  const double scale = std::abs(transform.scale);
  require(scale == 0 || (transform.type == Type::f64 ? std::isnormal(scale)
                                                     : std::isnormal(static_cast<float>(scale))),
          "the scale is not a normal number in the type of the arithmetic");
  require(!transform.has_real_input || kind == Kind::c2c || kind == Kind::c2c_inverse,
          "has_real_input is for c2c and c2c_inverse");
  require(transform.filter_strides.empty() || kind == Kind::convolve_real ||
              kind == Kind::convolve_complex,
          "only a convolution takes a filter's strides");
  if (kind != Kind::spectrogram) {
    return require(transform.type != Type::i16 && transform.window == Window::none,
                   "only a spectrogram takes i16 or a window");
  }
  require(transformed_axes(transform) == Sizes{transform.shape.size()},
          "a spectrogram transforms one axis, the last, which is the length of a frame");
  require(transform.hop > 0, "a spectrogram needs a hop");
  require(transform.samples >= transform.shape.back(),
          "there are fewer samples than one frame takes");
  require(!transform.in_place, "a spectrogram cannot be in place");
  require(transform.input_shape.empty() && transform.output_shape.empty(),
          "a spectrogram is neither padded nor cropped");
}

/// One of the caller's arrays, as far as the transform reaches into it. `layout` has the extents
/// that its strides follow if it is dense.
Array callers_array(const Array& whole, Sizes layout, const Sizes& shape, const Sizes& strides,
                    const Sizes& transformed) {
  const Sizes reach = whole.extents();
  if (!shape.empty()) {
    require(shape.size() + 1 == reach.size(),
            "give an array one extent for each axis of the shape");
    std::ranges::copy(shape, layout.begin() + 1);
  }
  Array array = dense(whole.type, whole.is_real, layout);
  for (std::size_t axis = 0; axis < reach.size(); ++axis) {
    require(layout[axis] == reach[axis] || std::ranges::count(transformed, axis) > 0,
            "only an axis that is transformed can be padded or cropped");
    array.axes[axis].extent = std::min(layout[axis], reach[axis]);
  }
  set_strides(array, strides);
  return array;
}

/// A spectrogram's frames are an axis of its samples, whose rows overlap.
Array frames_of(const Transform& transform, std::size_t frames) {
  Sizes extents = transform.shape;
  extents.back() = transform.samples;
  extents.insert(extents.begin(), transform.batch);
  Array samples = dense(transform.type, true, extents);
  set_strides(samples, transform.input_strides);
  const std::size_t stride = samples.axes.back().stride;
  samples.axes.back() = {frames, frames > 1 ? transform.hop * stride : 0};
  samples.axes.push_back({transform.shape.back(), stride});
  return samples;
}

Array filter_of(const Transform& transform, const Sizes& bins, const Sizes& transformed) {
  Sizes extents(bins.size(), 1);
  for (const std::size_t axis : transformed) extents[axis] = bins[axis];
  Array filter = dense(transform.filter_type.value_or(transform.type), false, extents);
  for (std::size_t axis = 0; axis < bins.size(); ++axis) {
    if (extents[axis] != bins[axis]) filter.axes[axis] = {bins[axis], 0};
  }
  set_strides(filter, transform.filter_strides);
  return filter;
}

/// Slowest first. An axis of one number has no stride to speak of, so it keeps its place.
Sizes memory_order(const Dimensions& axes) {
  Sizes order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  Sizes longer = order;
  std::erase_if(longer, [&](std::size_t axis) { return axes[axis].extent == 1; });
  std::ranges::sort(longer, std::greater(), [&](std::size_t axis) { return axes[axis].stride; });
  auto next = longer.begin();
  for (std::size_t& axis : order) {
    if (axes[axis].extent > 1) axis = *next++;
  }
  return order;
}

Arrays in_memory_order(Arrays arrays) {
  const Sizes order = memory_order(arrays.output.axes);
  const auto reorder = [&](auto& values) {
    const auto before = values;
    for (std::size_t i = 0; i < order.size(); ++i) values[i] = before[order[i]];
  };
  reorder(arrays.lengths);
  for (Array* array : {&arrays.input, &arrays.spectrum, &arrays.output}) reorder(array->axes);
  if (arrays.filter) reorder(arrays.filter->axes);
  arrays.spectrum = dense(arrays.spectrum.type, false, arrays.spectrum.extents());

  for (std::size_t& axis : arrays.axes) {
    axis = static_cast<std::size_t>(std::ranges::find(order, axis) - order.begin());
  }
  std::swap(arrays.axes.front(), arrays.axes.back());
  std::sort(arrays.axes.begin() + (arrays.is_real ? 1 : 0), arrays.axes.end(), std::greater());
  return arrays;
}

}  // namespace

std::size_t bytes_of(Type type) {
  switch (type) {
    case Type::f16:
    case Type::bf16:
    case Type::i16:
      return 2;
    case Type::f32:
      return 4;
    case Type::f64:
      return 8;
  }
  throw std::invalid_argument("stockham: unknown type");
}

Sizes Array::extents() const {
  Sizes all;
  for (const Dimension& axis : axes) all.push_back(axis.extent);
  return all;
}

Need Array::need() const {
  std::size_t span = 1;
  for (const Dimension& axis : axes) span += (axis.extent - 1) * axis.stride;
  return {span * bytes_of(type) * (is_real ? 1 : 2),
          bytes_of(type) * (is_real && !is_aligned ? 1 : 2)};
}

Array dense(Type type, bool is_real, const Sizes& extents) {
  Dimensions axes(extents.size());
  for (std::size_t i = axes.size(), stride = 1; i-- > 0;
       stride = bounded_product(stride, extents[i])) {
    require(extents[i] > 0, "a length or the batch is 0");
    axes[i] = {extents[i], stride};
  }
  return {type, is_real, axes};
}

Arrays arrays_of(const Transform& transform) {
  check_fields(transform);
  const Kind kind = transform.kind;
  const auto [is_real, reads_spectrum, writes_spectrum] = domains_of(kind);
  const bool has_frames = kind == Kind::spectrogram;
  Sizes axes = transformed_axes(transform);
  Sizes lengths = transform.shape;
  lengths.insert(lengths.begin(), transform.batch);
  if (has_frames) {
    lengths.insert(lengths.end() - 1, (transform.samples - lengths.back()) / transform.hop + 1);
    ++axes.back();
  }
  Sizes bins = lengths;
  if (is_real) bins[axes.back()] = lengths[axes.back()] / 2 + 1;
  Sizes signal_layout = lengths;
  if (transform.in_place && (kind == Kind::r2c || kind == Kind::c2r)) {
    signal_layout[axes.back()] = 2 * bins[axes.back()];
  }

  const Type arithmetic = transform.type == Type::f64 ? Type::f64 : Type::f32;
  const Array whole_input =
      dense(transform.type, is_real ? !reads_spectrum : transform.has_real_input,
            reads_spectrum ? bins : lengths);
  const Array whole_output =
      dense(transform.output_type.value_or(has_frames ? arithmetic : transform.type),
            is_real && kind != Kind::r2c, writes_spectrum ? bins : lengths);
  Arrays arrays{.lengths = lengths,
                .axes = axes,
                .is_real = is_real,
                .input = has_frames
                             ? frames_of(transform, lengths[axes.back() - 1])
                             : callers_array(whole_input, reads_spectrum ? bins : signal_layout,
                                             transform.input_shape, transform.input_strides, axes),
                .spectrum = dense(arithmetic, false, bins),
                .output = callers_array(whole_output, writes_spectrum ? bins : signal_layout,
                                        transform.output_shape, transform.output_strides, axes)};
  arrays.input.is_aligned = arrays.output.is_aligned = !transform.is_unaligned;
  if (kind == Kind::convolve_real || kind == Kind::convolve_complex) {
    arrays.filter = filter_of(transform, bins, axes);
  }
  for (std::size_t axis = 0; axis < transform.output_shape.size(); ++axis) {
    require(transform.output_shape[axis] <= whole_output.axes[axis + 1].extent,
            "the output's shape is larger than the result");
  }
  require(is_nested(arrays.output.axes), "the output's strides make its numbers overlap");
  require(!transform.in_place || is_nested(arrays.input.axes),
          "the input's strides make its numbers overlap");
  return in_memory_order(std::move(arrays));
}

}  // namespace stockham
