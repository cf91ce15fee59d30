#include "fft/portable_dft.hpp"

#include <algorithm>
#include <bit>
#include <numbers>

namespace gpugauge::fft {

Complex unit_root(std::size_t step, std::size_t steps) {
  // The nearest quarter turn is taken off in integers, which leaves an angle within ±π/4.
  const std::size_t quarters = (8 * step + steps) / (2 * steps);
  const auto rest = static_cast<std::ptrdiff_t>(4 * step - quarters * steps);
  const double angle =
      std::numbers::pi / 2 * (static_cast<double>(rest) / static_cast<double>(steps));
  double cosine = 1;
  double sine = 1;
  for (int order = 18; order > 0; order -= 2) {
    cosine = 1 - cosine * (angle * angle / (order * (order - 1)));
    sine = 1 - sine * (angle * angle / (order * (order + 1)));
  }
  Complex root(cosine, sine * angle);
  for (std::size_t turn = 0; turn < quarters; ++turn) root = {0 - root.imag(), root.real()};
  return root;
}

PortableDft::PortableDft(std::size_t length)
    : length_(length),
      padded_(std::has_single_bit(length) ? length : std::bit_ceil(2 * length - 1)),
      twiddles_(padded_ / 2) {
#pragma omp parallel for
  for (std::size_t k = 0; k < twiddles_.size(); ++k) {
    twiddles_[k] = std::conj(unit_root(k, padded_));
  }
  if (padded_ == length_) return;
  chirp_.resize(length);
  filter_.resize(padded_);
#pragma omp parallel for
  for (std::size_t k = 0; k < length; ++k) {
    chirp_[k] = std::conj(unit_root(product_modulo(k, k, 2 * length), 2 * length));
    filter_[k] = filter_[(padded_ - k) % padded_] =
        std::conj(chirp_[k]) / static_cast<double>(padded_);
  }
  radix2(filter_);
}

void PortableDft::radix2(std::span<Complex> values) const {
  for (std::size_t i = 1, reversed = 0; i < padded_; ++i) {
    std::size_t bit = padded_ / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i < reversed) std::swap(values[i], values[reversed]);
  }
  for (std::size_t half = 1; half < padded_; half *= 2) {
    const std::size_t twiddle_stride = padded_ / (2 * half);
    for (std::size_t start = 0; start < padded_; start += 2 * half) {
      for (std::size_t k = 0; k < half; ++k) {
        const Complex turned = values[start + half + k] * twiddles_[k * twiddle_stride];
        values[start + half + k] = values[start + k] - turned;
        values[start + k] += turned;
      }
    }
  }
}

void PortableDft::transform(Complex* line, std::size_t stride, std::span<Complex> scratch) const {
  for (std::size_t k = 0; k < length_; ++k) scratch[k] = line[k * stride];
  if (chirp_.empty()) {
    radix2(scratch);
  } else {
    for (std::size_t k = 0; k < padded_; ++k) scratch[k] = k < length_ ? scratch[k] * chirp_[k] : 0;
    radix2(scratch);
    // The inverse transform is the forward one between two conjugations.
    for (std::size_t k = 0; k < padded_; ++k) scratch[k] = std::conj(scratch[k] * filter_[k]);
    radix2(scratch);
    for (std::size_t k = 0; k < length_; ++k) scratch[k] = std::conj(scratch[k]) * chirp_[k];
  }
  for (std::size_t k = 0; k < length_; ++k) line[k * stride] = scratch[k];
}

}  // namespace gpugauge::fft
