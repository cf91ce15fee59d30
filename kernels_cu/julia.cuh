// The Julia picture. An iteration is four instructions that nothing can shorten, so the speed is
// bound by the issue rate. What is left to win is the time of lanes whose orbit has ended, and of
// multiprocessors whose part of the picture is easy. The intrinsics keep the compiler from fusing
// any rounding that the definition makes.

#pragma once

#include "exact_plan/julia.hpp"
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

/// The block's pixels that have not escaped yet, packed together.
struct Survivors {
  static constexpr std::uint32_t capacity = plan::julia_runs * plan::julia_run_width;

  float2 orbits[capacity];
  /// x × julia_runs + the run's number.
  std::uint32_t places[capacity];
  /// Never reset, which saves a barrier: a burst's first survivor is told by where it stood before.
  std::uint32_t added;

  __device__ void add(const Orbit& orbit, std::uint32_t place, std::uint32_t added_before) {
    const std::uint32_t slot = atomicAdd(&added, 1) - added_before;
    orbits[slot] = {orbit.r, orbit.i};
    places[slot] = place;
  }
};

/// Paints all of the block's pixels as outside, and keeps those that the first burst leaves open.
__device__ inline void start_orbits(const View& view, const plan::JuliaGrid& grid, bool has_burst,
                                    Pixel* picture, Survivors& survivors) {
  constexpr std::uint32_t warps = plan::block_threads / plan::julia_run_width;
  const std::uint32_t warp = threadIdx.x / plan::julia_run_width;
  const std::uint32_t width = grid.columns * plan::julia_run_width;
  const std::uint32_t x_step = warps * grid.skew * plan::julia_run_width % width;
  std::uint32_t x = (blockIdx.x + warp * grid.skew) % grid.columns * plan::julia_run_width +
                    threadIdx.x % plan::julia_run_width;
  std::uint32_t run = warp;
#pragma unroll 1
  for (int y = blockIdx.y + warp * grid.rows; y < view.size; y += warps * grid.rows) {
    if (static_cast<int>(x) < view.size) {
      picture[static_cast<std::size_t>(y) * view.size + x] = outside;
      Orbit orbit = Orbit::of_pixel(view, x, y);
      if (has_burst) orbit.advance<plan::julia_first_burst>(view);
      if (!has_burst || !orbit.has_escaped()) survivors.add(orbit, x * plan::julia_runs + run, 0);
    }
    run += warps;
    x = min(x + x_step, x + x_step - width);
  }
}

/// An orbit that has escaped stays out, so one test serves a whole burst of iterations. After each
/// burst the survivors are packed again, which keeps warps full. A block's runs are spread over the
/// whole picture, so all blocks have about the same work, whatever the picture shows.
__global__ void __launch_bounds__(plan::block_threads)
    draw_tuned(View view, plan::JuliaGrid grid, Pixel* __restrict__ picture) {
  constexpr int unit = plan::julia_burst;
  __shared__ Survivors survivors;
  if (threadIdx.x == 0) survivors.added = 0;
  __syncthreads();
  int left = view.iterations;
  if (left >= static_cast<int>(plan::julia_first_burst)) {
    start_orbits(view, grid, true, picture, survivors);
    left -= plan::julia_first_burst;
  } else {
    start_orbits(view, grid, false, picture, survivors);
  }
  __syncthreads();

  // The last survivors fill only a few warps. Blocks take turns as to which, to load the
  // multiprocessor's schedulers alike.
  const std::uint32_t turn = (threadIdx.x + 32 * (blockIdx.x + blockIdx.y)) % plan::block_threads;
  std::uint32_t added = survivors.added;
  std::uint32_t count = added;
  for (int longest = unit; left > 0 && count > 0; longest += unit) {
    const int burst = min(longest, left);
    left -= burst;
    for (std::uint32_t first = 0; first < count; first += plan::block_threads) {
      const bool has_orbit = first + turn < count;
      const float2 z = has_orbit ? survivors.orbits[first + turn] : float2{};
      const std::uint32_t place = has_orbit ? survivors.places[first + turn] : 0;
      // The list is packed in place, into slots that have been read.
      __syncthreads();
      if (!has_orbit) continue;
      Orbit orbit{z.x, z.y};
#pragma unroll 1
      for (int k = burst / unit; k > 0; --k) orbit.advance<unit>(view);
#pragma unroll 1
      for (int k = burst % unit; k > 0; --k) orbit.advance<1>(view);
      if (!orbit.has_escaped()) survivors.add(orbit, place, added);
    }
    __syncthreads();
    count = survivors.added - added;
    added += count;
  }

#pragma unroll 1
  for (std::uint32_t slot = threadIdx.x; slot < count; slot += plan::block_threads) {
    const std::uint32_t place = survivors.places[slot];
    const std::size_t y = blockIdx.y + place % plan::julia_runs * grid.rows;
    picture[y * view.size + place / plan::julia_runs] = inside;
  }
}

}  // namespace gpugauge::julia
