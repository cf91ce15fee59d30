#pragma once

#include <cstdint>

namespace gpugauge {

/// Random numbers by index (SplitMix64), so that threads fill a buffer in any order, and one seed
/// gives the same bytes with every standard library.
class Random {
 public:
  /// Generators with one seed and different streams are independent.
  constexpr explicit Random(std::uint64_t seed, std::uint64_t stream = 0)
      : origin_(mix(mix(seed + step) + stream)) {}

  [[nodiscard]] constexpr std::uint64_t bits(std::uint64_t index) const {
    return mix(origin_ + (index + 1) * step);
  }

  /// Uniform in [0, 1).
  [[nodiscard]] constexpr double unit(std::uint64_t index) const {
    return static_cast<double>(bits(index) >> 11U) * 0x1p-53;
  }

  /// Uniform in [0, 1), with no rounding that could reach 1.
  [[nodiscard]] constexpr float unit_float(std::uint64_t index) const {
    return static_cast<float>(bits(index) >> 40U) * 0x1p-24F;
  }

  /// Uniform in [0, bound), for bounds far below 2^64.
  [[nodiscard]] constexpr std::uint64_t below(std::uint64_t bound, std::uint64_t index) const {
    return bits(index) % bound;
  }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15;

  static constexpr std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EB;
    return value ^ (value >> 31U);
  }

  std::uint64_t origin_;
};

}  // namespace gpugauge
