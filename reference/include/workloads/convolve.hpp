#pragma once

#include "workloads/fft.hpp"

/// What an implementation of `convolve` needs to know. Each row, or picture, is convolved
/// circularly with one filter: output = inverse(forward(input) · filter) / points.
namespace gpugauge::convolve {

/// Input and output are dense, of shape (batch, n...), and both real or both complex. The input
/// must be kept.
inline constexpr std::size_t input_buffer = 0;
inline constexpr std::size_t output_buffer = 1;
/// One spectrum of `forward.spectrum_shape()`, in natural order and not divided by the points. For
/// real data it is exactly a real filter's. It is an input, so `prepare` cannot read it.
inline constexpr std::size_t filter_buffer = 2;

struct Convolution {
  /// `r2c` or `c2c`, in dense rows of `f32` or `f64`.
  fft::Transform forward{};

  [[nodiscard]] fft::Transform inverse() const {
    fft::Transform transform = forward;
    transform.kind = forward.is_complex() ? fft::Kind::c2c_inverse : fft::Kind::c2r;
    return transform;
  }

  [[nodiscard]] double scale() const { return 1 / static_cast<double>(forward.points()); }
};

inline Convolution convolution_of(const Params& params) {
  return {{.shape = params.shape("n"),
           .batch = params.count("batch"),
           .kind = params.text("data") == "complex" ? fft::Kind::c2c : fft::Kind::r2c,
           .is_f64 = type_named(params.text("type")) == types::f64}};
}

}  // namespace gpugauge::convolve
