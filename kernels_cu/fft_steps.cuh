#pragma once

// The steps around a library's FFT: decibels, the product with a filter, and windowed frames.
//
// All arrays are dense rows. A thread takes one column of four rows, so that it has four loads in
// flight and fetches its weight once. Memory bandwidth bounds them all.

#include "common/fft_binding.hpp"
#include "fft_decibels.cuh"
#include "fft_precision.cuh"
#include "thread_number.cuh"

namespace gpugauge::cuda {

using fft::rows_a_thread;

/// Both parts of a bin, in one load.
template <class Stored>
struct alignas(2 * sizeof(Stored)) Bin {
  Stored x;
  Stored y;
};

/// The bins are taken as four rows of `count`, whatever their shape.
template <class Stored, class Real>
__global__ void decibels(size_t count, const Bin<Stored>* __restrict__ spectra,
                         Stored* __restrict__ levels, size_t bins) {
  const size_t i = thread_number();
  if (i >= count) return;
  Bin<Stored> values[rows_a_thread];
  for (size_t k = 0; k < rows_a_thread; ++k) values[k] = spectra[min(i + k * count, bins - 1)];
  for (size_t k = 0; k < rows_a_thread; ++k) {
    const Real level = decibels_of(static_cast<Real>(values[k].x), static_cast<Real>(values[k].y));
    if (i + k * count < bins) levels[i + k * count] = static_cast<Stored>(level);
  }
}

template <class Real>
__global__ void multiply(size_t count, Pair<Real>* __restrict__ spectra,
                         const Pair<Real>* __restrict__ filter, size_t rows, size_t bins,
                         Real scale) {
  const size_t i = thread_number();
  if (i >= count) return;
  const size_t first_row = i / bins * rows_a_thread;
  const Pair<Real> gain{filter[i % bins].x * scale, filter[i % bins].y * scale};
  Pair<Real>* column = spectra + first_row * bins + i % bins;
  Pair<Real> values[rows_a_thread] = {};
  for (size_t k = 0; k < rows_a_thread; ++k) {
    if (first_row + k < rows) values[k] = column[k * bins];
  }
  for (size_t k = 0; k < rows_a_thread; ++k) {
    if (first_row + k >= rows) return;
    column[k * bins] = {values[k].x * gain.x - values[k].y * gain.y,
                        values[k].x * gain.y + values[k].y * gain.x};
  }
}

/// For a library that wants a filter for each row, with its lines of `line_bins` padded to `pitch`.
template <class Real>
__global__ void repeat_filter(size_t count, Pair<Real>* __restrict__ copies,
                              const Pair<Real>* __restrict__ filter, size_t rows, size_t bins,
                              size_t line_bins, size_t pitch) {
  const size_t i = thread_number();
  if (i >= count) return;
  const size_t first_row = i / bins * rows_a_thread;
  const Pair<Real> gain = filter[i % bins];
  Pair<Real>* column = copies + i % bins / line_bins * pitch + i % line_bins;
  for (size_t k = 0; k < rows_a_thread; ++k) {
    if (first_row + k < rows) column[(first_row + k) * (bins / line_bins * pitch)] = gain;
  }
}

/// A row is a frame, and the frames of all channels follow each other.
template <class Sample>
__global__ void cut_frames(size_t count, const Sample* __restrict__ input,
                           const float* __restrict__ weights, float* __restrict__ output,
                           size_t rows, size_t n, size_t hop, size_t frames, size_t samples) {
  const size_t i = thread_number();
  if (i >= count) return;
  const size_t first_row = i / n * rows_a_thread;
  const size_t j = i % n;
  size_t channel = first_row / frames;
  size_t frame = first_row % frames;
  float values[rows_a_thread] = {};
  for (size_t k = 0; k < rows_a_thread; ++k) {
    if (first_row + k < rows) values[k] = input[channel * samples + frame * hop + j];
    if (++frame == frames) {
      frame = 0;
      ++channel;
    }
  }
  for (size_t k = 0; k < rows_a_thread; ++k) {
    if (first_row + k < rows) output[(first_row + k) * n + j] = values[k] * weights[j];
  }
}

}  // namespace gpugauge::cuda
