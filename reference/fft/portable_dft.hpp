#pragma once

#include <complex>
#include <cstddef>
#include <span>
#include <vector>

/// Inputs must be the same bytes on every machine, and both libm and FFTW choose their code, and so
/// their rounding, by processor. What is here uses +, −, × and ÷ alone, in a fixed order. It makes
/// inputs, and judges nothing.
namespace gpugauge::fft {

using Complex = std::complex<double>;

/// exp(2πi·step/steps) to about an ulp, for step < steps.
Complex unit_root(std::size_t step, std::size_t steps);

/// a·b mod n.
inline std::size_t product_modulo(std::size_t a, std::size_t b, std::size_t n) {
  return static_cast<std::size_t>(static_cast<__uint128_t>(a) * b % n);
}

/// The forward DFT of one length: radix 2, or Bluestein's convolution on top of it.
class PortableDft {
 public:
  explicit PortableDft(std::size_t length);

  [[nodiscard]] std::size_t scratch_length() const { return padded_; }

  /// In place, on values that lie `stride` apart.
  void transform(Complex* line, std::size_t stride, std::span<Complex> scratch) const;

 private:
  void radix2(std::span<Complex> values) const;

  std::size_t length_;
  std::size_t padded_;
  std::vector<Complex> twiddles_;
  std::vector<Complex> chirp_;
  std::vector<Complex> filter_;
};

}  // namespace gpugauge::fft
