// The passes of a stage S, whose constants the host writes.
//
// A butterfly writes the cells of shared memory that it read, so a pass needs one barrier. The
// outputs so far select the cell by their digits, in reverse; the last pass thereby finds its
// outputs in natural order.
#pragma once

#include "memory.cuh"

extern __shared__ __align__(16) Complex cells[];

template <int radix>
__device__ void butterfly(Complex* v);
template <int radix>
__device__ void shift_half_a_bin(Complex* v);

// Counts the stage's own threads, since a fused launch may have more for its other stage.
template <class S>
INLINE void synchronise() {
  asm volatile("bar.sync 0, %0;" ::"n"((S::threads + 31) / 32 * 32) : "memory");
}

template <class S, int number>
struct Pass : S::template PassConstants<number> {
  using Constants = typename S::template PassConstants<number>;
  using Constants::across, Constants::butterflies, Constants::done, Constants::leg_pitch,
      Constants::radix, Constants::rounds, Constants::twiddle_step, Constants::twiddle_table;
  using Previous = Pass<S, number - 1>;

  // The thread's line in the tile, and its place among that line's threads. Neighbouring threads
  // must be neighbours in device memory, whichever way the lines lie there.
  static INLINE int line() {
    return S::tile_lines == 1 ? 0
           : across           ? threadIdx.x % S::tile_lines
                              : threadIdx.x / S::line_threads;
  }
  static INLINE int place() {
    return across ? threadIdx.x / S::tile_lines % S::line_threads : threadIdx.x % S::line_threads;
  }

  // Calls `visit(legs, index)` for each butterfly that the thread has.
  template <class Visit>
  static INLINE void for_butterflies(Complex* v, Visit visit) {
#pragma unroll
    for (int round = 0; round < rounds; ++round) {
      const int index = place() + round * S::line_threads;
      if (index < butterflies) visit(v + round * radix, index);
    }
  }

  // Calls `visit(slot, point)`, where v[slot] is that point of the line in a first or last pass.
  template <class Visit>
  static INLINE void for_points(Complex* v, Visit visit) {
    for_butterflies(v, [&](Complex* legs, int index) {
#pragma unroll
      for (int leg = 0; leg < radix; ++leg) visit(legs - v + leg, index + leg * butterflies);
    });
  }

  static INLINE int reversed_digits(unsigned done_index) {
    if constexpr (number == 0) {
      return 0;
    } else {
      return Previous::reversed_digits(done_index % Previous::done) +
             done_index / Previous::done * Previous::leg_pitch;
    }
  }

  template <bool puts>
  static INLINE void move(Complex* v) {
    for_butterflies(v, [](Complex* legs, unsigned index) {
      Complex* first =
          cells + (line() * S::line_pitch + reversed_digits(index % done) + index / done);
#pragma unroll
      for (int leg = 0; leg < radix; ++leg) {
        if (puts) {
          first[leg * leg_pitch] = legs[leg];
        } else {
          legs[leg] = first[leg * leg_pitch];
        }
      }
    });
  }

  template <class To>
  static INLINE void hand_over(Complex* v) {
    move<true>(v);
    synchronise<S>();
    To::template move<false>(v);
  }

  static INLINE void twiddle(Complex* legs, const Complex* tables, unsigned index, int odd_bins) {
    if constexpr (number == 0) return;
    constexpr int rows = twiddle_step - 1 + (radix - 1) / twiddle_step;
    const Complex* powers = tables + twiddle_table + (odd_bins * rows * done + index % done);
    const auto power = [powers](int row) { return load<S::table_reading>(powers + row * done); };
    Complex fine[twiddle_step];
    Complex coarse{};
#pragma unroll
    for (int leg = 1; leg < radix; ++leg) {
      if (leg < twiddle_step) {
        legs[leg] = legs[leg] * (fine[leg] = power(leg - 1));
      } else if (leg % twiddle_step == 0) {
        legs[leg] = legs[leg] * (coarse = power(twiddle_step + leg / twiddle_step - 2));
      } else {
        legs[leg] = legs[leg] * (fine[leg % twiddle_step] * coarse);
      }
    }
  }

  // The passes up to this one. With `odd_bins`, bin k is bin 2k + 1 of the line padded to twice its
  // size.
  static INLINE void forward(Complex* v, const Complex* tables, int odd_bins) {
    if constexpr (number > 0) {
      Previous::forward(v, tables, odd_bins);
      Previous::template hand_over<Pass>(v);
    }
    for_butterflies(v, [=](Complex* legs, int index) {
      twiddle(legs, tables, index, odd_bins);
      butterfly<radix>(legs);
    });
  }

  // The same steps in reverse order, which is the transposed transform: nothing need be reordered.
  static INLINE void transposed(Complex* v, const Complex* tables, int odd_bins) {
    for_butterflies(v, [=](Complex* legs, int index) {
      butterfly<radix>(legs);
      twiddle(legs, tables, index, odd_bins);
    });
    if constexpr (number > 0) {
      hand_over<Previous>(v);
      Previous::transposed(v, tables, odd_bins);
    }
  }
};
