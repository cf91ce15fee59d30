// The Julia picture. An iteration is four instructions that nothing can shorten, so the speed is
// bound by the issue rate, and by lanes that idle while the slowest pixel of their warp goes on.
// The intrinsics keep the compiler from fusing any rounding that the definition makes.

#pragma once

#include "exact_plan/tiles.hpp"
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

/// An orbit that has escaped stays out, so one test serves a whole burst of iterations. The first
/// burst is short, since most orbits that escape do so at once.
__device__ inline Pixel follow_in_bursts(const View& view, Orbit orbit) {
  constexpr int first_burst = plan::julia_first_burst;
  constexpr int burst = plan::julia_burst;
  int left = view.iterations;
  if (left >= first_burst) {
    orbit.advance<first_burst>(view);
    left -= first_burst;
  }
#pragma unroll 1
  for (; left >= burst && !orbit.has_escaped(); left -= burst) orbit.advance<burst>(view);
  if (left >= burst) return outside;
#pragma unroll 1
  for (; left > 0; --left) orbit.advance<1>(view);
  return orbit.has_escaped() ? outside : inside;
}

/// A warp draws 8 × 4 pixels at a time: the most compact patch whose rows are whole sectors, so its
/// orbits end as nearly together as they can. Each thread draws `rows` pixels, 8 rows apart.
__global__ void __launch_bounds__(plan::block_threads)
    draw_tuned(View view, int rows, Pixel* __restrict__ picture) {
  const unsigned warp = threadIdx.x / 32;
  const unsigned lane = threadIdx.x % 32;
  const int x = blockIdx.x * plan::julia_strip_width + warp % 4 * 8 + lane % 8;
  const int top = blockIdx.y * rows * 8 + warp / 4 * 4 + lane / 8;
  if (x >= view.size) return;
  const int bottom = min(top + rows * 8, view.size);
  Pixel* pixel = picture + x + static_cast<std::size_t>(top) * view.size;
#pragma unroll 1
  for (int y = top; y < bottom; y += 8, pixel += 8 * view.size) {
    *pixel = follow_in_bursts(view, Orbit::of_pixel(view, x, y));
  }
}

}  // namespace gpugauge::julia
