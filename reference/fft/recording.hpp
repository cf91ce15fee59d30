#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>

namespace gpugauge::spectrogram {

/// A user's sound file or .npy array. Integers are scaled so that their full range is [−1, 1).
struct Recording {
  using Visit = std::function<void(std::size_t channel, std::size_t sample, double value)>;

  std::size_t channels = 0;
  /// In each channel.
  std::size_t samples = 0;
  /// Whether it holds integers of at most 16 bits, which `i16` keeps exactly.
  bool fits_i16 = false;
  /// Visits every sample, in the file's own order. It can be called once.
  std::function<void(const Visit&)> read{};
};

/// It and `read` throw BadInput, whose message leaves the path to the caller.
Recording open_recording(const std::filesystem::path& path);

}  // namespace gpugauge::spectrogram
