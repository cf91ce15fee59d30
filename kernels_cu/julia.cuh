// The Julia picture. An iteration is four instructions that nothing can shorten, so the speed is
// bound by the issue rate. What is left to win is the time of lanes whose orbit has ended, and of
// multiprocessors whose part of the picture is easy. The intrinsics keep the compiler from fusing
// any rounding that the definition makes.

#pragma once

#include "common/tiles.hpp"
#include "workloads/julia.hpp"

namespace gpugauge::julia {

struct Orbit {
  float r;
  float i;

  __device__ static Orbit of_pixel(const View& view, int x, int y) {
    return {__fmul_rn(static_cast<float>(view.size / 2 - x), view.step),
            __fmul_rn(static_cast<float>(view.size / 2 - y), view.step)};
  }

  template <int iterations>
  __device__ void advance(const View& view) {
#pragma unroll
    for (int k = 0; k < iterations; ++k) {
      const float next_r = __fmaf_rn(r, r, __fmaf_rn(-i, i, view.re));
      i = __fmaf_rn(__fadd_rn(r, r), i, view.im);
      r = next_r;
    }
  }

  /// An orbit that is tested late may have overflowed into NaN.
  __device__ bool has_escaped() const { return !(__fmaf_rn(r, r, __fmul_rn(i, i)) <= escape_norm); }
};

/// As the tutorials have it: a block of one thread for each pixel, and a test in each iteration.
__global__ void draw_naive(View view, Pixel* picture) {
  Orbit orbit = Orbit::of_pixel(view, blockIdx.x, blockIdx.y);
  Pixel pixel = inside;
  for (int k = 0; k < view.iterations; ++k) {
    orbit.advance<1>(view);
    if (orbit.has_escaped()) {
      pixel = outside;
      break;
    }
  }
  picture[blockIdx.x + std::size_t{blockIdx.y} * view.size] = pixel;
}

using plan::julia_thread_pixels;
using plan::julia_threads;

/// The block's pixels that have not escaped yet, packed together.
struct Survivors {
  float2 orbits[julia_threads * julia_thread_pixels];
  /// x × julia_thread_pixels + which of its thread's pixels it is.
  std::uint32_t places[julia_threads * julia_thread_pixels];
  /// Never reset, which saves a barrier: a burst's first survivor is told by where it stood before.
  std::uint32_t added;

  __device__ void add(const Orbit& orbit, std::uint32_t place, std::uint32_t added_before) {
    const std::uint32_t slot = atomicAdd(&added, 1) - added_before;
    orbits[slot] = {orbit.r, orbit.i};
    places[slot] = place;
  }
};

/// Paints all of the thread's pixels as outside, and keeps those that the first burst leaves open.
template <int burst>
__device__ void start_orbits(const View& view, Pixel* picture, Survivors& survivors) {
  const int x = (blockIdx.x + threadIdx.x / 32 * gridDim.x) * 32 + threadIdx.x % 32;
  if (x >= view.size) return;
  Pixel* pixel = picture + std::size_t{blockIdx.y} * view.size + x;
  const std::size_t stride = std::size_t{gridDim.y} * view.size;
  std::uint32_t place = x * julia_thread_pixels;
#pragma unroll 1
  for (int y = blockIdx.y; y < view.size; y += gridDim.y, pixel += stride, ++place) {
    *pixel = outside;
    Orbit orbit = Orbit::of_pixel(view, x, y);
    orbit.advance<burst>(view);
    if (burst == 0 || !orbit.has_escaped()) survivors.add(orbit, place, 0);
  }
}

/// Within the range of `re` and `im`, an orbit that has escaped stays out, so one test serves a
/// whole burst of iterations. After each burst the survivors are packed again, which keeps warps
/// full. A block's pixels are spread over the whole picture, so all have about the same work.
__global__ void __launch_bounds__(julia_threads)
    draw_tuned(View view, Pixel* __restrict__ picture) {
  constexpr int unrolled = plan::julia_unrolled;
  __shared__ Survivors survivors;
  if (threadIdx.x == 0) survivors.added = 0;
  __syncthreads();
  int left = view.iterations;
  if (left >= plan::julia_first_burst) {
    start_orbits<plan::julia_first_burst>(view, picture, survivors);
    left -= plan::julia_first_burst;
  } else {
    start_orbits<0>(view, picture, survivors);
  }
  __syncthreads();

  std::uint32_t added = survivors.added;
  std::uint32_t count = added;
  for (int longest = plan::julia_growth; left > 0 && count > 0; longest += plan::julia_growth) {
    const int burst = min(longest, left);
    left -= burst;
    for (std::uint32_t first = 0; first < count; first += julia_threads) {
      const std::uint32_t slot = first + threadIdx.x;
      const float2 z = survivors.orbits[min(slot, count - 1)];
      const std::uint32_t place = survivors.places[min(slot, count - 1)];
      // The list is packed in place, into slots that have been read.
      __syncthreads();
      if (slot >= count) continue;
      Orbit orbit{z.x, z.y};
      int todo = burst;
#pragma unroll 1
      for (; todo >= unrolled; todo -= unrolled) orbit.advance<unrolled>(view);
#pragma unroll 1
      for (; todo > 0; --todo) orbit.advance<1>(view);
      if (!orbit.has_escaped()) survivors.add(orbit, place, added);
    }
    __syncthreads();
    count = survivors.added - added;
    added += count;
  }

#pragma unroll 1
  for (std::uint32_t slot = threadIdx.x; slot < count; slot += julia_threads) {
    const std::uint32_t place = survivors.places[slot];
    const std::size_t y = blockIdx.y + place % julia_thread_pixels * gridDim.y;
    picture[y * view.size + place / julia_thread_pixels] = inside;
  }
}

}  // namespace gpugauge::julia
