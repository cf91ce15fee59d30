#pragma once

// 10·log10 |X|² of one bin, with |X|² held at or above the smallest normal number. A NaN stays one.
// It includes nothing, since NVRTC compiles it into cuFFT's callbacks too.

namespace gpugauge::cuda {

__device__ inline float decibels_of(float x, float y) {
  const float power = x * x + y * y;
  return 3.01029996f * __log2f(power < 0x1p-126f ? 0x1p-126f : power);
}

__device__ inline double decibels_of(double x, double y) {
  const double power = x * x + y * y;
  return 10 * log10(power < 0x1p-1022 ? 0x1p-1022 : power);
}

}  // namespace gpugauge::cuda
