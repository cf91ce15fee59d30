#pragma once

#include <cstddef>
#include <cstdint>

#include "gpugauge/params.hpp"

/// What an implementation of `julia` needs to know. The arithmetic is fixed, in float32:
///
///   start      r = (size / 2 − x)·step,          i = (size / 2 − y)·step
///   iteration  r' = fma(r, r, fma(−i, i, re)),   i' = fma(r + r, i, im)
///   outside    as soon as fma(r', r', i'·i') > escape_norm
namespace gpugauge::julia {

/// One `Pixel` for each (x, y), at x + y·size.
inline constexpr std::size_t picture_buffer = 0;

/// RGBA, red in the first byte.
using Pixel = std::uint32_t;
inline constexpr Pixel inside = 0xFF0000FF;
inline constexpr Pixel outside = 0xFF000000;

inline constexpr float escape_norm = 1000;

/// The bound of |re| and |im|. Within it, an orbit that has passed `escape_norm` never comes back,
/// so an implementation may test it late, if it counts NaN as outside.
inline constexpr double largest_constant = 500;

struct View {
  std::int32_t size = 0;
  std::int32_t iterations = 0;
  float re = 0;
  float im = 0;
  float step = 0;
};

inline View view_of(const Params& params) {
  const auto size = static_cast<std::int32_t>(params.integer("size"));
  const std::int32_t half = size / 2;
  return {.size = size,
          .iterations = static_cast<std::int32_t>(params.integer("iterations")),
          .re = static_cast<float>(params.real("re")),
          .im = static_cast<float>(params.real("im")),
          .step = static_cast<float>(params.real("scale") / half)};
}

}  // namespace gpugauge::julia
