#pragma once

#include <cmath>
#include <numbers>
#include <vector>

#include "workloads/fft.hpp"

/// What an implementation of `spectrogram` needs to know. Each channel is cut into frames of `n`
/// samples, `hop` apart, without padding. A frame is multiplied by the window, and its output is
/// that of `fft`'s `power`.
namespace gpugauge::spectrogram {

/// Dense, of shape (channels, samples). It must be kept. A frame need not be aligned to more than
/// one sample.
inline constexpr std::size_t input_buffer = 0;
/// Dense float32, of shape (channels, frames, n / 2 + 1).
inline constexpr std::size_t output_buffer = 1;

enum class Window { none, hann };

struct Spectrogram {
  std::size_t n = 1;
  /// It may be more than `n`.
  std::size_t hop = 1;
  /// In each channel. At least `n`.
  std::size_t samples = 1;
  std::size_t channels = 1;
  Window window = Window::hann;
  /// `f32`, or `i16`, which stands for a value 32,768 times smaller.
  ElementType sample_type = types::f32;

  /// In each channel.
  [[nodiscard]] std::size_t frames() const { return (samples - n) / hop + 1; }

  /// What is done to the weighted frames of all channels.
  [[nodiscard]] fft::Transform transform() const {
    return {.shape = {n}, .batch = checked_size(channels, frames()), .kind = fft::Kind::power};
  }

  /// What each stored sample of a frame is multiplied by: the window, over 32,768 for `i16`.
  template <class Real = float>
  [[nodiscard]] std::vector<Real> weights() const {
    const double scale = sample_type == types::i16 ? 0x1p-15 : 1;
    std::vector<Real> all(n, static_cast<Real>(scale));
    // A Hann window of one point is 1, as in SciPy and PyTorch.
    if (window == Window::none || n == 1) return all;
    for (std::size_t j = 0; j < n; ++j) {
      const double sine =
          std::sin(std::numbers::pi * static_cast<double>(j) / static_cast<double>(n));
      all[j] = static_cast<Real>(scale * sine * sine);
    }
    return all;
  }
};

inline Spectrogram spectrogram_of(const Params& params) {
  return {.n = params.count("n"),
          .hop = params.count("hop"),
          .samples = params.count("samples"),
          .channels = params.count("channels"),
          .window = params.text("window") == "hann" ? Window::hann : Window::none,
          .sample_type = type_named(params.text("type"))};
}

}  // namespace gpugauge::spectrogram
