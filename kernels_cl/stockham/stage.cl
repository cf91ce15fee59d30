// One stage of an FFT: each work-group reads a tile of lines, transforms them and writes them.
//
// The points live in private memory, and meet in local memory only between passes, so device memory
// sees one read and one write. That traffic bounds its speed, but for convolutions, which
// arithmetic and local memory bound. The host defines the constants; backends/fft_plan/ chooses
// them.

// The pass in whose arrangement the results end up.
#if CONVOLVES
#define FINAL 0
#else
#define FINAL LAST
#endif

#define NATURAL_CELL(pass) (line_in_tile(OF(ACROSS, pass)) * NATURAL_PITCH + POINT(pass))

// All work-items go through `count` things a line together, in the order of device memory.
#define TILE_ROUNDS(count) ((TILE_LINES * (count) + THREADS - 1) / THREADS)
#define TILE_ITEM ((uint)get_local_id(0) + round * THREADS)
#define FOR_TILE(count)                                                     \
  UNROLL for (int round = 0; round < TILE_ROUNDS(count);                    \
              ++round) if ((round + 1) * THREADS <= TILE_LINES * (count) || \
                           TILE_ITEM < TILE_LINES * (count))
#define TILE_LINE(count) (TILE_LINES == 1 ? 0 : (int)(TILE_ITEM / (count)))
#define TILE_POINT(count) ((int)TILE_ITEM - TILE_LINE(count) * (count))

INLINE void read_staged(Complex* v, Memory memory, local Cell* cells) {
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    FOR_TILE(SIZE) {
      const Complex point = read_point(memory, line_of(memory, TILE_LINE(SIZE)), TILE_POINT(SIZE));
      cells[TILE_LINE(SIZE) * NATURAL_PITCH + TILE_POINT(SIZE)] = cell_of(point, turn);
    }
    SYNCHRONISE();
    FOR_BUTTERFLIES(0)
      FOR_LEGS(0) v[SLOT(0)] = with_cell(v[SLOT(0)], turn, cells[NATURAL_CELL(0)]);
    SYNCHRONISE();
  }
}

INLINE void read_directly(Complex* v, Memory memory) {
  const Line line = line_of(memory, line_in_tile(ACROSS_0));
  FOR_BUTTERFLIES(0)
    FOR_LEGS(0) v[SLOT(0)] = read_point(memory, line, POINT(0));
  if (PARTS == 1) return;
  global const Complex* by_leg = memory.tables + PART_BY_LEG_TABLE + line.part * RADIX_0;
  FOR_BUTTERFLIES(0) {
    const Complex common =
        memory.tables[PART_BY_BUTTERFLY_TABLE + line.part * BUTTERFLIES_0 + BUTTERFLY(0)];
    FOR_LEGS(0)
      v[SLOT(0)] = multiply(v[SLOT(0)], leg == 0 ? common : multiply(common, by_leg[leg]));
  }
}

// Bluestein's algorithm. The line padded to twice SIZE would be half zeros, so its even bins and
// its odd bins are convolved in turn, in half the memory.
INLINE void convolve(Complex* v, local Cell* cells, global const Complex* tables) {
  Complex held[ROUNDS_0 * RADIX_0];
  FOR_BUTTERFLIES(0)
    FOR_LEGS(0) held[SLOT(0)] = v[SLOT(0)] = multiply(v[SLOT(0)], tables[CHIRP_TABLE + POINT(0)]);
#pragma unroll 1
  for (int odd_bins = 0; odd_bins < 2; ++odd_bins) {
    OF(forward, LAST)(v, cells, tables, odd_bins);
    global const Complex* filter = tables + FILTER_TABLE + odd_bins * SIZE;
    FOR_BUTTERFLIES(LAST)
      FOR_LEGS(LAST) v[SLOT(LAST)] = conjugate(multiply(v[SLOT(LAST)], filter[POINT(LAST)]));
    OF(transposed, LAST)(v, cells, tables, odd_bins);
    if (odd_bins) break;
    UNROLL for (int slot = 0; slot < ROUNDS_0 * RADIX_0; ++slot) {
      const Complex input = held[slot];
      held[slot] = v[slot];
      v[slot] = input;
    }
    FOR_BUTTERFLIES(0) shift_half_a_bin(v + round * RADIX_0);
  }
  FOR_BUTTERFLIES(0) shift_half_a_bin(v + round * RADIX_0);
  FOR_BUTTERFLIES(0)
    FOR_LEGS(0) {
      v[SLOT(0)] = multiply(conjugate(v[SLOT(0)] + held[SLOT(0)]), tables[CHIRP_TABLE + POINT(0)]);
    }
}

#define WRITES (UNTANGLES ? LINE_LENGTH / 2 + 1 : LINE_LENGTH)

INLINE void write_staged(const Complex* v, Memory memory, local Cell* cells,
                         local const Complex* scales) {
  Complex results[TILE_ROUNDS(WRITES)];
  Complex mirrors[TILE_ROUNDS(WRITES)];
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    SYNCHRONISE();
    FOR_BUTTERFLIES(FINAL)
      FOR_LEGS(FINAL) cells[NATURAL_CELL(FINAL)] = cell_of(v[SLOT(FINAL)], turn);
    SYNCHRONISE();
    FOR_TILE(WRITES) {
      local const Cell* line = cells + TILE_LINE(WRITES) * NATURAL_PITCH;
      const int k = TILE_POINT(WRITES);
      results[round] = with_cell(results[round], turn, line[k]);
      if (UNTANGLES) {
        mirrors[round] = with_cell(mirrors[round], turn, line[k == 0 ? 0 : LINE_LENGTH - k]);
      }
      if (turn < TURNS - 1) continue;

      const Line target = line_of(memory, TILE_LINE(WRITES));
      const Complex scale = PAIRS_ROWS ? scales[TILE_LINE(WRITES)] : (Complex)1;
      if (UNTANGLES) {
        write_untangled(memory, target, k, results[round], mirrors[round], scale);
      } else {
        write_point(memory, target, k, results[round] * scale);
      }
    }
  }
}

INLINE void write_directly(const Complex* v, Memory memory, local const Complex* scales) {
  const Line line = line_of(memory, line_in_tile(OF(ACROSS, FINAL)));
  if (!line.exists) return;
  const Complex scale = PAIRS_ROWS ? scales[line_in_tile(false)] : (Complex)1;
  FOR_BUTTERFLIES(FINAL)
    FOR_LEGS(FINAL) write_point(memory, line, POINT(FINAL), v[SLOT(FINAL)] * scale);
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void stage(
    global const Complex* restrict in, global Complex* restrict out,
    global const Complex* restrict tables, ulong rows) {
  local Cell cells[CELLS] __attribute__((aligned(16)));
  local Complex scales[PAIRS_ROWS ? TILE_LINES : 1];
  const Memory memory = {in, out, tables, rows};
  Complex v[POINTS_HELD];

#if PAIRS_ROWS
  read_row_pair(v, memory, cells, scales);
#elif STAGES_INPUT
  read_staged(v, memory, cells);
#else
  read_directly(v, memory);
#endif

#if CONVOLVES
  convolve(v, cells, tables);
#else
  OF(forward, LAST)(v, cells, tables, 0);
#endif

#if STAGES_OUTPUT
  write_staged(v, memory, cells, scales);
#else
  write_directly(v, memory, scales);
#endif
}
