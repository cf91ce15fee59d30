// Two real rows of odd length go through one complex transform. Its rounding errors land in both,
// so each is first scaled by a power of two to about the other's energy.
#pragma once

#include "passes.cuh"

// The squares of a row may overflow or vanish, so its energy is kept at two scales.
constexpr int energy_exponent = sizeof(Real) == 4 ? 55 : 500;
constexpr Real energy_scale = sizeof(Real) == 4 ? 0x1p55 : 0x1p500;

// Of the points that this thread holds.
template <class S>
INLINE Complex energy_of(Complex* v) {
  const auto sum_of_squares = [v](Real scale) {
    Real sum = 0;
    Pass<S, 0>::for_points(v, [&](int slot, int) {
      const Complex point = v[slot] * scale;
      sum = fma(point.x, point.x, sum);
      if (S::source == Source::spectrum_pair) sum = fma(point.y, point.y, sum);
    });
    return sum;
  };
  constexpr Real square = energy_scale * energy_scale;
  const Real plain = sum_of_squares(1);
  if (plain > 1 / square && plain < square) return {plain * square, plain * (1 / square)};
  return {sum_of_squares(energy_scale), sum_of_squares(1 / energy_scale)};
}

INLINE Real log2_of_norm(Complex energy) {
  if (energy.x == 0) return 0;
  return binary_log(isinf(energy.x) ? energy.y : energy.x) / 2 +
         (isinf(energy.x) ? energy_exponent : -energy_exponent);
}

INLINE Real power_of_two(int exponent) {
  exponent = min(max(exponent, -2 * energy_exponent), 2 * energy_exponent);
  return sizeof(Real) == 4 ? __int_as_float((exponent + 127) << 23)
                           : Real(__hiloint2double((exponent + 1023) << 20, 0));
}

// What each line's two results must be multiplied by: 0 for a row of zeros.
template <class S>
INLINE Complex& scales_of(int line_in_tile) {
  return cells[S::cells + line_in_tile];
}

// Replaces each thread's energies by its line's. Lines need not begin or end with a warp.
template <class S>
INLINE void sum_over_line(Complex (&energies)[2]) {
  const int line = Pass<S, 0>::line();
  const int place = Pass<S, 0>::place();
  const int lane = threadIdx.x % 32;
  const int warp = threadIdx.x / 32;
  const unsigned lanes =
      S::threads % 32 == 0 || warp < S::threads / 32 ? ~0U : (1U << S::threads % 32) - 1;
  const int followers = min(31 - lane, S::line_threads - 1 - place);
#pragma unroll
  for (int distance = 1; distance < min(32, S::line_threads); distance *= 2) {
    for (Complex& energy : energies) {
      const Complex other{__shfl_down_sync(lanes, energy.x, distance),
                          __shfl_down_sync(lanes, energy.y, distance)};
      if (distance <= followers) energy = energy + other;
    }
  }
  Complex* warp_sums = &scales_of<S>(S::tile_lines) + 2 * line;
  if (lane == 0 || place == 0) {
    warp_sums[2 * warp] = energies[0];
    warp_sums[2 * warp + 1] = energies[1];
  }
  synchronise<S>();
  energies[0] = energies[1] = {};
  for (int other = line * S::line_threads / 32; other * 32 < (line + 1) * S::line_threads;
       ++other) {
    energies[0] = energies[0] + warp_sums[2 * other];
    energies[1] = energies[1] + warp_sums[2 * other + 1];
  }
}

template <class S>
INLINE void read_row_pair(Complex* v, const Memory<S>& memory) {
  using First = Pass<S, 0>;
  const Line line = memory.line_of(First::line());
  Line partner = line;
  partner.row += line.has_partner;
  Complex others[S::points_held];
  First::for_points(v, [&](int slot, int point) {
    v[slot] = memory.read_point(line, point);
    others[slot] = memory.read_point(partner, point);
  });
  Complex energies[2]{energy_of<S>(v), energy_of<S>(others)};
  sum_over_line<S>(energies);

  const int first = rint(log2_of_norm(energies[0]));
  const int second = first + int(rint(log2_of_norm(energies[1]) - log2_of_norm(energies[0])));
  // A line with several threads has barriers between here and its results.
  if (First::place() == 0) {
    scales_of<S>(First::line()) = {energies[0].x == 0 ? 0 : power_of_two(first),
                                   energies[1].x == 0 ? 0 : power_of_two(second)};
  }

  // The second row goes in as the imaginary part, which a conjugated input negates.
  const Real first_scale = power_of_two(-first);
  const Real second_scale = power_of_two(-second) * (S::conjugates_input ? -1 : 1);
  First::for_points(v, [&](int slot, int) {
    const Complex other = others[slot] * second_scale;
    v[slot] = S::source == Source::row_pair ? Complex{v[slot].x * first_scale, other.x}
                                            : multiply_add(v[slot], first_scale, times_i(other));
  });
}
