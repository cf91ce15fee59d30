#pragma once

// 10·log10 |X|² of one bin, with |X|² held at or above the smallest normal number. It includes
// nothing, since NVRTC compiles it into cuFFT's callbacks too.

namespace gpugauge::cuda {

__device__ inline float decibels_of(float x, float y) {
  return 3.01029996f * __log2f(fmaxf(x * x + y * y, 0x1p-126f));
}

__device__ inline double decibels_of(double x, double y) {
  return 10 * log10(fmax(x * x + y * y, 0x1p-1022));
}

}  // namespace gpugauge::cuda
