#pragma once

// The textbook FFT: put the points in bit-reversed order, then one launch of radix-2 butterflies
// for each stage, in place.
//
// The work array has dense rows of n = 2^bits complex points, for real transforms too. Every stage
// reads and writes all of it, so the time is that of log2 n copies.

#include "fft_precision.cuh"
#include "thread_number.cuh"

namespace gpugauge::cuda {

template <class Real>
struct ComplexRows {
  const Pair<Real>* points;
  __device__ Pair<Real> at(size_t row, size_t n, size_t j) const { return points[row * n + j]; }
};

template <class Real>
struct RealRows {
  const Real* points;
  __device__ Pair<Real> at(size_t row, size_t n, size_t j) const {
    return {points[row * n + j], 0};
  }
};

template <class Real>
struct HalfSpectra {
  const Pair<Real>* bins;
  __device__ Pair<Real> at(size_t row, size_t n, size_t j) const {
    const bool mirrored = j > n / 2;
    const Pair<Real> bin = bins[row * (n / 2 + 1) + (mirrored ? n - j : j)];
    return {bin.x, mirrored ? -bin.y : bin.y};
  }
};

template <class Real, class Rows>
__global__ void reverse_bits(size_t count, Rows in, Pair<Real>* work, int bits) {
  const size_t i = thread_number();
  if (i >= count) return;
  work[i] = in.at(i >> bits, size_t{1} << bits, bits == 0 ? 0 : __brevll(i) >> (64 - bits));
}

template <class Real>
__global__ void butterflies(size_t count, Pair<Real>* work, const Pair<Real>* twiddles, int bits,
                            int stage) {
  const size_t i = thread_number();
  if (i >= count) return;
  const size_t span = size_t{1} << stage;
  const size_t k = i & (span - 1);
  Pair<Real>* top = &work[2 * i - k];
  const Pair<Real> w = twiddles[k << (bits - 1 - stage)];
  const Pair<Real> a = top[0];
  const Pair<Real> b = top[span];
  const Pair<Real> turned{b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x};
  top[0] = {a.x + turned.x, a.y + turned.y};
  top[span] = {a.x - turned.x, a.y - turned.y};
}

template <class Real>
__global__ void keep_half_spectra(size_t count, const Pair<Real>* work, Pair<Real>* out, int bits) {
  const size_t i = thread_number();
  const size_t kept = (size_t{1} << bits) / 2 + 1;
  if (i < count) out[i] = work[(i / kept << bits) + i % kept];
}

template <class Real>
__global__ void keep_real_parts(size_t count, const Pair<Real>* work, Real* out) {
  const size_t i = thread_number();
  if (i < count) out[i] = work[i].x;
}

}  // namespace gpugauge::cuda
