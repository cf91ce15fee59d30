#pragma once

// Turns complex bins into 10·log10 |X|², one thread a bin. Memory bandwidth bounds it.

#include <cfloat>

#include "fft_precision.cuh"
#include "thread_number.cuh"

namespace gpugauge::cuda {

template <class Real>
__global__ void decibels(size_t count, const Pair<Real>* spectra, Real* levels) {
  constexpr Real smallest_normal = sizeof(Real) == sizeof(float) ? FLT_MIN : DBL_MIN;
  const size_t i = thread_number();
  if (i >= count) return;
  const Pair<Real> bin = spectra[i];
  levels[i] = 10 * log10(fmax(bin.x * bin.x + bin.y * bin.y, smallest_normal));
}

}  // namespace gpugauge::cuda
