#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "gpugauge/problem.hpp"

/// What an implementation of `fft` needs to know. Transforms have FFTW's layout, sign and
/// scaling. They are out of place, in dense rows of `f32` or `f64`, unless the implementation lists
/// "place=in", "layout=columns", "type=f16" or "type=bf16" in `honours`.
namespace gpugauge::fft {

/// The input of `c2r` may be overwritten; every other input must be kept. In place, the two buffers
/// are the same memory.
inline constexpr std::size_t input_buffer = 0;
inline constexpr std::size_t output_buffer = 1;

/// `power` is 10·log10 |X|² of the `r2c` bins, with |X|² held at or above the smallest normal
/// float32, or float64 for `f64`. It is never in place.
enum class Kind { r2c, c2r, c2c, c2c_inverse, power };

/// In `columns` the batch is the fastest axis, and the shape has one axis.
enum class Layout { rows, columns };

/// Strides count elements of their own array, real or complex. Signed, as FFTW takes them.
struct Axis {
  std::ptrdiff_t extent = 1;
  std::ptrdiff_t input_stride = 1;
  std::ptrdiff_t output_stride = 1;
};

struct Transform {
  /// Slowest axis first.
  std::vector<std::size_t> shape{};
  std::size_t batch = 1;
  Kind kind = Kind::r2c;
  /// Whether it computes in float64.
  bool is_f64 = false;
  /// `f16` or `bf16`, if input and output are stored so. Such transforms are not scaled either: the
  /// input is small enough for the output to fit.
  std::optional<ElementType> half_type{};
  /// A real signal's last axis is then padded to 2·(n / 2 + 1) numbers, as in FFTW. The padding
  /// holds NaN before `r2c`, and may hold anything after `c2r`.
  bool is_in_place = false;
  Layout layout = Layout::rows;

  /// How each number of the input and the output is stored.
  [[nodiscard]] ElementType real_type() const { return half_type.value_or(compute_type()); }
  [[nodiscard]] ElementType compute_type() const { return is_f64 ? types::f64 : types::f32; }

  [[nodiscard]] bool is_complex() const { return kind == Kind::c2c || kind == Kind::c2c_inverse; }
  [[nodiscard]] bool is_inverse() const { return kind == Kind::c2r || kind == Kind::c2c_inverse; }
  [[nodiscard]] std::size_t real_bytes() const { return real_type().number_bytes; }

  /// The points of one transform.
  [[nodiscard]] std::size_t points() const {
    std::size_t product = 1;
    for (const std::size_t extent : shape) product = checked_size(product, extent);
    return product;
  }

  /// The complex values in one spectrum. A real signal's last axis keeps n / 2 + 1 of them.
  [[nodiscard]] std::size_t bins() const {
    return is_complex() ? points() : points() / shape.back() * (shape.back() / 2 + 1);
  }

  /// The real numbers in one row of the input, and of the output, without padding.
  [[nodiscard]] std::size_t input_reals() const {
    return kind == Kind::r2c || kind == Kind::power ? points() : 2 * bins();
  }
  [[nodiscard]] std::size_t output_reals() const {
    if (kind == Kind::c2r) return points();
    return kind == Kind::power ? bins() : 2 * bins();
  }

  [[nodiscard]] std::vector<std::size_t> spectrum_shape() const {
    std::vector<std::size_t> extents = shape;
    if (!is_complex()) extents.back() = shape.back() / 2 + 1;
    return extents;
  }

  /// The signal's shape with its padding.
  [[nodiscard]] std::vector<std::size_t> padded_shape() const {
    std::vector<std::size_t> extents = shape;
    if (is_in_place && !is_complex()) extents.back() = 2 * (shape.back() / 2 + 1);
    return extents;
  }

  /// The axes of one transform, slowest first.
  [[nodiscard]] std::vector<Axis> axes() const {
    const std::vector<std::size_t> spectrum = spectrum_shape();
    const std::vector<std::size_t> signal = padded_shape();
    std::vector<Axis> all(shape.size());
    std::size_t signal_stride = layout == Layout::columns ? batch : 1;
    std::size_t spectrum_stride = signal_stride;
    for (std::size_t i = shape.size(); i-- > 0;) {
      all[i] = axis(shape[i], signal_stride, spectrum_stride);
      signal_stride *= signal[i];
      spectrum_stride *= spectrum[i];
    }
    return all;
  }
  [[nodiscard]] Axis batch_axis() const {
    if (layout == Layout::columns) return axis(batch, 1, 1);
    return axis(batch, points() / shape.back() * padded_shape().back(), bins());
  }

 private:
  [[nodiscard]] Axis axis(std::size_t extent, std::size_t signal_stride,
                          std::size_t spectrum_stride) const {
    return {static_cast<std::ptrdiff_t>(extent),
            static_cast<std::ptrdiff_t>(is_inverse() ? spectrum_stride : signal_stride),
            static_cast<std::ptrdiff_t>(is_inverse() ? signal_stride : spectrum_stride)};
  }
};

inline Kind kind_named(const std::string& name) {
  if (name == "r2c") return Kind::r2c;
  if (name == "c2r") return Kind::c2r;
  if (name == "c2c") return Kind::c2c;
  if (name == "c2c-inverse") return Kind::c2c_inverse;
  if (name == "power") return Kind::power;
  throw Unsupported("there is no kind of FFT called " + name);
}

inline Transform transform_of(const Params& params) {
  const auto chooses = [&](const char* name, const char* value) {
    return params.has(name) && params.text(name) == value;
  };
  const ElementType type = type_named(params.text("type"));
  return {.shape = params.shape("n"),
          .batch = params.count("batch"),
          .kind = kind_named(params.text("kind")),
          .is_f64 = type == types::f64,
          .half_type = type.number_bytes == 2 ? std::optional(type) : std::nullopt,
          .is_in_place = chooses("place", "in"),
          .layout = chooses("layout", "columns") ? Layout::columns : Layout::rows};
}

}  // namespace gpugauge::fft
