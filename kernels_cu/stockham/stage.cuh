// One stage of an FFT: each block reads a tile of lines, transforms them and writes them.
//
// The points live in registers, and meet in shared memory only between passes, so device memory
// sees one read and one write. That traffic bounds its speed, but for convolutions, which
// arithmetic and shared memory bound. NVRTC compiles this for the constants that backends/fft_plan/
// chooses.
#pragma once

#include "row_pairs.cuh"

template <class S>
struct Tile {
  using First = Pass<S, 0>;
  using Last = Pass<S, S::passes - 1>;
  // The pass in whose arrangement the results end up.
  using Final = Pass<S, S::convolves ? 0 : S::passes - 1>;

  Memory<S> memory;
  Complex v[S::points_held];

  // All threads go through `count` things a line together, in the order of device memory.
  template <unsigned count, class Visit>
  static INLINE void for_tile(Visit visit) {
    __builtin_assume(threadIdx.x < S::threads);
#pragma unroll
    for (unsigned first = 0; first < S::tile_lines * count; first += S::threads) {
      const unsigned item = first + threadIdx.x;
      const unsigned line = S::tile_lines == 1 ? 0 : item / count;
      if (item < S::tile_lines * count) visit(line, item - line * count);
    }
  }

  static INLINE Complex& natural_cell(int line, int point) {
    return cells[line * S::natural_pitch + point];
  }

  static INLINE Complex scales(int line) {
    return S::pairs_rows ? scales_of<S>(line) : Complex{1, 1};
  }

  INLINE void write_scaled(int line, int point, Complex result) const {
    memory.write_point(memory.line_of(line), point,
                       {result.x * scales(line).x, result.y * scales(line).y});
  }

  INLINE void read_staged() {
    for_tile<S::size>([&](int line, int point) {
      natural_cell(line, point) = memory.read_point(memory.line_of(line), point);
    });
    synchronise<S>();
    First::for_points(v,
                      [&](int slot, int point) { v[slot] = natural_cell(First::line(), point); });
    synchronise<S>();
  }

  INLINE void read_directly() {
    const Line line = memory.line_of(First::line());
    First::for_points(v, [&](int slot, int point) { v[slot] = memory.read_point(line, point); });
    if constexpr (S::parts > 1) {
      First::for_butterflies(v, [&](Complex* legs, int index) {
        const Complex common =
            memory.table(S::part_by_butterfly_table + line.part * First::butterflies + index);
        legs[0] = legs[0] * common;
#pragma unroll
        for (int leg = 1; leg < First::radix; ++leg) {
          legs[leg] =
              legs[leg] *
              (common * memory.table(S::part_by_leg_table + line.part * First::radix + leg));
        }
      });
    }
  }

  // Bluestein's algorithm. The line padded to twice its size would be half zeros, so its even bins
  // and its odd bins are convolved in turn, in half the memory.
  INLINE void convolve() {
    Complex held[First::rounds * First::radix];
    First::for_points(v, [&](int slot, int point) {
      held[slot] = v[slot] = v[slot] * memory.table(S::chirp_table + point);
    });
    const auto shift = [&] {
      First::for_butterflies(v, [](Complex* legs, int) { shift_half_a_bin<First::radix>(legs); });
    };
    // Two copies of the code help only a block that is alone, and has registers to spare.
#pragma unroll(S::resident_blocks == 1 && sizeof(Real) == 4 ? 2 : 1)
    for (int odd_bins = 0; odd_bins < 2; ++odd_bins) {
      Last::forward(v, memory.tables, odd_bins);
      Last::for_points(v, [&](int slot, int bin) {
        v[slot] = conjugate(v[slot] * memory.table(S::filter_table + odd_bins * S::size + bin));
      });
      Last::transposed(v, memory.tables, odd_bins);
      if (odd_bins) break;
#pragma unroll
      for (int slot = 0; slot < First::rounds * First::radix; ++slot) {
        const Complex input = held[slot];
        held[slot] = v[slot];
        v[slot] = input;
      }
      shift();
    }
    shift();
    First::for_points(v, [&](int slot, int point) {
      v[slot] = conjugate(v[slot] + held[slot]) * memory.table(S::chirp_table + point);
    });
  }

  INLINE void write_staged() {
    synchronise<S>();
    Final::for_points(v,
                      [&](int slot, int point) { natural_cell(Final::line(), point) = v[slot]; });
    synchronise<S>();
    if constexpr (S::untangles) {
      for_tile<S::line_length / 2 + 1>([&](int line, int k) {
        memory.write_untangled(memory.line_of(line), k, natural_cell(line, k),
                               natural_cell(line, k == 0 ? 0 : S::line_length - k), scales(line));
      });
    } else {
      for_tile<S::line_length>(
          [&](int line, int k) { write_scaled(line, k, natural_cell(line, k)); });
    }
  }

  // A multiprocessor that holds few blocks would leave memory idle while they compute, so each
  // block calls the rows of a later one into L2.
  INLINE void prefetch() const {
    constexpr Index row_bytes = S::in_row_bytes;
    constexpr Index tile_rows = S::tile_lines * (S::pairs_rows ? 2 : 1);
    const Index first_row = (memory.tile + S::prefetch_tiles) * tile_rows;
    if (first_row + tile_rows > memory.rows) return;
    const char* start = reinterpret_cast<const char*>(memory.in) + size_t(first_row) * row_bytes;
#pragma unroll
    for (int first = 0; first < tile_rows * row_bytes; first += S::threads * 128) {
      const int offset = first + threadIdx.x * 128;
      if (offset < tile_rows * row_bytes) {
        asm volatile("prefetch.global.L2 [%0];" ::"l"(start + offset));
      }
    }
  }

  INLINE void transform() {
    if constexpr (S::pairs_rows) {
      read_row_pair(v, memory);
    } else if constexpr (S::stages_input) {
      read_staged();
    } else {
      read_directly();
    }
    if constexpr (S::prefetch_tiles > 0) prefetch();

    if constexpr (S::convolves) {
      convolve();
    } else {
      Last::forward(v, memory.tables, 0);
    }

    if constexpr (S::stages_output) {
      write_staged();
    } else if (memory.line_of(Final::line()).exists) {
      Final::for_points(v,
                        [&](int slot, int point) { write_scaled(Final::line(), point, v[slot]); });
    }
  }
};

template <class S>
INLINE void transform_tile(const Memory<S>& memory) {
  Tile<S> tile;
  tile.memory = memory;
  tile.transform();
}
