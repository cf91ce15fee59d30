#pragma once

#include <bit>
#include <complex>
#include <numbers>
#include <span>

#include "gpugauge/device.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::planted {

using Complex = std::complex<float>;

/// A plain recursive FFT on the host, for faults to be planted in.
struct Radix2 {
  Radix2(const Params& params, Buffers buffers)
      : in(buffers[fft::input_buffer].as<Complex>(),
           buffers[fft::input_buffer].size_bytes / sizeof(Complex)),
        out(buffers[fft::output_buffer].as<Complex>(), in.size()),
        batch(params.count("batch")),
        n(in.size() / batch) {
    const fft::Transform transform = fft::transform_of(params);
    if (transform.kind != fft::Kind::c2c || transform.is_f64 || transform.shape.size() != 1 ||
        !std::has_single_bit(n)) {
      throw Unsupported("only c2c in f32, for one power of two");
    }
  }

  void run() const {
    for (std::size_t row = 0; row < batch; ++row) transform(&in[row * n], 1, n, &out[row * n]);
  }

  [[nodiscard]] std::span<Complex> output_row(std::size_t row) const {
    return out.subspan(row * n, n);
  }

  std::span<Complex> in;
  std::span<Complex> out;
  std::size_t batch;
  std::size_t n;
  double half_turn = -std::numbers::pi;

 private:
  void transform(const Complex* from, std::size_t stride, std::size_t length, Complex* to) const {
    if (length == 1) {
      *to = *from;
      return;
    }
    const std::size_t half = length / 2;
    transform(from, 2 * stride, half, to);
    transform(from + stride, 2 * stride, half, to + half);
    for (std::size_t k = 0; k < half; ++k) {
      const double angle = half_turn * static_cast<double>(k) / static_cast<double>(half);
      const Complex odd = Complex(std::polar(1.0, angle)) * to[half + k];
      to[half + k] = to[k] - odd;
      to[k] += odd;
    }
  }
};

}  // namespace gpugauge::planted
