#include "planner.hpp"

namespace stockham {
namespace {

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

void set_strides(Array& array, const std::vector<std::size_t>& strides) {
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

/// A spectrogram's frames are an axis of its samples, whose rows overlap.
Array frames_of(const Transform& transform, std::size_t frames) {
  Array samples = dense(transform.type, true, {transform.batch, transform.samples});
  set_strides(samples, transform.input_strides);
  const std::size_t stride = samples.axes[1].stride;
  samples.axes = {samples.axes[0],
                  {frames, frames > 1 ? transform.hop * stride : 0},
                  {transform.shape[0], stride}};
  return samples;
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

std::size_t Array::span_bytes() const {
  std::size_t span = 1;
  for (const Dimension& axis : axes) span += (axis.extent - 1) * axis.stride;
  return span * bytes_of(type) * (is_real ? 1 : 2);
}

Array dense(Type type, bool is_real, const std::vector<std::size_t>& extents) {
  Dimensions axes(extents.size());
  for (std::size_t i = axes.size(), stride = 1; i-- > 0;
       stride = bounded_product(stride, extents[i])) {
    require(extents[i] > 0, "a length or the batch is 0");
    axes[i] = {extents[i], stride};
  }
  return {type, is_real, axes};
}

Arrays arrays_of(const Transform& transform) {
  const Type type = transform.type;
  const bool has_frames = transform.kind == Kind::spectrogram;
  require(!transform.shape.empty(), "the shape is empty");
  std::vector<std::size_t> lengths = transform.shape;
  if (has_frames) {
    require(lengths.size() == 1, "a spectrogram's shape is the length of one frame");
    require(transform.hop > 0, "a spectrogram needs a hop");
    require(transform.samples >= lengths[0], "there are fewer samples than one frame takes");
    require(!transform.in_place, "a spectrogram cannot be in place");
    lengths.insert(lengths.begin(), (transform.samples - lengths[0]) / transform.hop + 1);
  } else {
    require(type != Type::i16 && transform.window == Window::none,
            "only a spectrogram takes i16 or a window");
  }
  lengths.insert(lengths.begin(), transform.batch);

  const auto [is_real, reads_spectrum, writes_spectrum] = domains_of(transform.kind);
  std::vector<std::size_t> bins = lengths;
  if (is_real) bins.back() = bins.back() / 2 + 1;
  Array signal = dense(type, is_real, lengths);
  if (transform.in_place && (transform.kind == Kind::r2c || transform.kind == Kind::c2r)) {
    const Array spectrum = dense(type, false, bins);
    for (std::size_t i = 0; i + 1 < bins.size(); ++i) {
      signal.axes[i].stride = 2 * spectrum.axes[i].stride;
    }
  }
  const Type arithmetic = type == Type::f64 ? Type::f64 : Type::f32;
  Array input = has_frames       ? frames_of(transform, lengths[1])
                : reads_spectrum ? dense(type, false, bins)
                                 : signal;
  Array output = writes_spectrum
                     ? dense(has_frames ? arithmetic : type, transform.kind != Kind::r2c, bins)
                     : signal;
  if (!has_frames) set_strides(input, transform.input_strides);
  set_strides(output, transform.output_strides);
  require(is_nested(output.axes), "the output's strides make its numbers overlap");
  require(!transform.in_place || is_nested(input.axes),
          "the input's strides make its numbers overlap");

  const bool has_batch_last =
      !has_frames && transform.batch > 1 && output.axes.front().stride < output.axes.back().stride;
  if (has_batch_last) {
    const auto move_batch = [](auto& axes) {
      std::rotate(axes.begin(), axes.begin() + 1, axes.end());
    };
    move_batch(lengths);
    move_batch(bins);
    move_batch(input.axes);
    move_batch(output.axes);
  }
  const std::size_t slowest = has_batch_last ? 0 : has_frames ? 2 : 1;
  return {lengths, slowest, slowest + transform.shape.size() - 1,
          is_real, input,   dense(arithmetic, false, bins),
          output};
}

void check_buffers(const Recipe& recipe, const CudaBuffers& buffers) {
  require(buffers.input != nullptr && buffers.output != nullptr, "the input or the output is null");
  require(buffers.filter != nullptr || recipe.filter_bytes == 0, "a convolution needs a filter");
  require(buffers.scratch != nullptr || recipe.scratch_bytes == 0, "the plan needs scratch space");
  require((buffers.input == buffers.output) == recipe.is_in_place,
          "the output must be the input if the plan is in place, and only then");
}

}  // namespace stockham
