#include "workloads/julia.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "bindings.hpp"

namespace gpugauge::cpu {
namespace {

using namespace julia;

/// Enough independent pixels to fill the vector units through the latency of an iteration.
constexpr std::int32_t lanes = 32;
constexpr std::int32_t iterations_per_test = 8;

/// Plain x86-64 has no fused multiply-add, and would call the C library for each.
#ifdef __x86_64__
__attribute__((target_clones("fma", "default")))
#endif
void draw_row(const View view, std::int32_t y, Pixel* row) {
  const std::int32_t half = view.size / 2;
  for (std::int32_t first = 0; first < view.size; first += lanes) {
    std::array<float, lanes> r{};
    std::array<float, lanes> i{};
    for (std::int32_t lane = 0; lane < lanes; ++lane) {
      r[lane] = static_cast<float>(half - first - lane) * view.step;
      i[lane] = static_cast<float>(half - y) * view.step;
    }
    std::array<Pixel, lanes> pixels{};
    Pixel any = inside;
    for (std::int32_t left = view.iterations; left > 0 && any == inside;
         left -= iterations_per_test) {
      for (std::int32_t k = std::min(left, iterations_per_test); k > 0; --k) {
#pragma omp simd
        for (std::int32_t lane = 0; lane < lanes; ++lane) {
          const float next_r = std::fma(r[lane], r[lane], std::fma(-i[lane], i[lane], view.re));
          i[lane] = std::fma(r[lane] + r[lane], i[lane], view.im);
          r[lane] = next_r;
        }
      }
      any = outside;
#pragma omp simd reduction(| : any)
      for (std::int32_t lane = 0; lane < lanes; ++lane) {
        const float norm = std::fma(r[lane], r[lane], i[lane] * i[lane]);
        pixels[lane] = norm <= escape_norm ? inside : outside;
        any |= pixels[lane];
      }
    }
    std::copy_n(pixels.begin(), std::min(lanes, view.size - first), row + first);
  }
}

}  // namespace

Enqueue julia_openmp(Device& /*device*/, const Params& params, Buffers buffers) {
  return [view = view_of(params), picture = buffers[picture_buffer].as<Pixel>()] {
#pragma omp parallel for schedule(dynamic, 4)
    for (std::int32_t y = 0; y < view.size; ++y) {
      draw_row(view, y, picture + static_cast<std::size_t>(y) * view.size);
    }
  };
}

}  // namespace gpugauge::cpu
