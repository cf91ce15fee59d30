// One stage of an FFT: each block reads a tile of lines, transforms them and writes them.
//
// The points live in registers, and meet in shared memory only between passes, so device memory
// sees one read and one write. That traffic bounds its speed, but for convolutions, which
// arithmetic and shared memory bound. The results end up in the arrangement of the pass FINAL.

#define NATURAL_CELL(pass) cells[LINE(pass) * NATURAL_PITCH + ROW(pass) * LINE_LENGTH + POINT(pass)]

INLINE void read_staged(Complex* v, Job job, SHARED Cell* cells) {
  ASSUME(THREAD < THREADS);
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    FOR_TILE(LINE_LENGTH, READ_LANES) {
      const int line = TILE_LINE(READ_LANES);
      const int row = TILE_ROW(READ_LANES);
      const int j = TILE_POINT(READ_LANES);
      cells[line * NATURAL_PITCH + row * LINE_LENGTH + j] =
          cell_of(read_point(job, row_of(line_of(job, line), row), j), turn);
    }
    SYNCHRONISE();
    FOR_POINTS(0) v[SLOT(0)] = with_cell(v[SLOT(0)], turn, NATURAL_CELL(0));
    SYNCHRONISE();
  }
}

#if SHARES_COLUMN_READS
// read_packed_column() for two neighbouring threads, which need the same two bins: each reads one.
INLINE void read_packed_columns(Complex* v, Job job, Line line) {
  const bool is_odd = THREAD % 2 == 1;
  const Index part = is_odd && line.part > 0 ? PARTS - line.part : line.part;
  FOR_POINTS(0) v[SLOT(0)] = read_bin(job, line, part * (LINE_LENGTH / 2) + (uint)POINT(0) / 2);
  FOR_POINTS(0) {
    const Complex own = v[SLOT(0)];
    const Complex other = COMPLEX(SWAP_WITH_NEIGHBOUR(own.x), SWAP_WITH_NEIGHBOUR(own.y));
    v[SLOT(0)] = is_odd ? times_i(conjugate(own) - other) : own + conjugate(other);
  }
}
#endif

// From a table that has a row for each part, or for only FINE_PARTS and their multiples.
INLINE Complex part_twiddle(Job job, Line line, Index column, Index row_length) {
  if (FINE_PARTS == 1) return table(job, column + line.part * row_length);
  return multiply(table(job, column + line.part % FINE_PARTS * row_length),
                  table(job, column + (FINE_PARTS + line.part / FINE_PARTS) * row_length));
}

INLINE void read_directly(Complex* v, Job job) {
  const Line line = line_of(job, LINE(0));
#if SHARES_COLUMN_READS
  read_packed_columns(v, job, line);
#else
  FOR_INPUTS v[INPUT_SLOT] = read_point(job, row_of(line, INPUT_ROW), INPUT_POINT);
#endif
#if PARTS > 1
  FOR_BUTTERFLIES(0) {
    Complex* legs = v + round * RADIX_0;
    const Complex common =
        part_twiddle(job, line, PART_BY_BUTTERFLY_TABLE + BUTTERFLY(0), BUTTERFLIES_0);
    legs[0] = multiply(legs[0], common);
    UNROLL for (int leg = 1; leg < RADIX_0; ++leg) {
      const Complex by_leg = part_twiddle(job, line, PART_BY_LEG_TABLE + leg, RADIX_0);
      legs[leg] = multiply(legs[leg], multiply(common, by_leg));
    }
  }
#endif
}

#if PREFETCH_TILES > 0
// A multiprocessor that holds few blocks would leave memory idle while they compute, so each block
// calls the rows of a later one into L2.
INLINE void prefetch_rows(Job job) {
  job.tile += IS_REVERSED ? -PREFETCH_TILES : PREFETCH_TILES;
  if (job.tile >= lines_in(job.rows) / TILE_LINES) return;
#if PLANE_ROWS > 1
  const int pieces = (LINE_LENGTH * IN_NUMBER_BYTES * (IN_FORM == PACKED_REAL ? 2 : 1) + 127) / 128;
  const Line plane = line_of(job, THREAD / LINE_THREADS);
  for (int piece = THREAD % LINE_THREADS; piece < PLANE_ROWS * pieces; piece += LINE_THREADS)
    PREFETCH(in_line(job, row_of(plane, piece / pieces)) + piece % pieces * 128);
#else
  const int line_rows = PAIRS_ROWS ? 2 : 1;
  const int tile_bytes = TILE_LINES * line_rows * IN_ROW_BYTES;
  UNROLL for (int first = 0; first < tile_bytes; first += THREADS * 128) {
    uint offset = first + THREAD * 128;
    if (offset >= tile_bytes) continue;
    ulong row = job.tile * TILE_LINES * line_rows;
#if PAIR_GROUP_ROWS > 0 && IN_ROW_BYTES > 0
    const Line line = line_of(job, offset / IN_ROW_BYTES / 2);
    row = (offset / IN_ROW_BYTES % 2 == 0 ? line : partner_of(line)).row;
    offset %= IN_ROW_BYTES;
#endif
    PREFETCH(job.in + row * IN_ROW_BYTES + offset);
  }
#endif
}
#endif

// The middle bin of a packed row needs no untangling, and WRITES leaves it out.
#define MIDDLE_LANES (COLUMNS > 1 ? LINE_THREADS : 1)
#define FOR_MIDDLES                                        \
  if (OUT_FORM == PACKED_SPECTRUM && LINE_LENGTH % 2 == 0) \
    FOR_TILE(1, MIDDLE_LANES)

INLINE void write_staged(const Complex* v, Job job, SHARED Cell* cells,
                         SHARED const Complex* scales) {
  Complex results[TILE_ROUNDS(WRITES, WRITE_LANES)];
  Complex mirrors[TILE_ROUNDS(WRITES, WRITE_LANES)];
  Complex middles[ROW_ROUNDS(MIDDLE_LANES)];
  ASSUME(THREAD < THREADS);
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    SYNCHRONISE();
    PUT_RESULTS;
    SYNCHRONISE();
    FOR_MIDDLES {
      const int cell = TILE_LINE(MIDDLE_LANES) * NATURAL_PITCH +
                       TILE_ROW(MIDDLE_LANES) * LINE_LENGTH + LINE_LENGTH / 2;
      middles[row_round] = with_cell(middles[row_round], turn, cells[cell]);
    }
    FOR_TILE(WRITES, WRITE_LANES) {
      SHARED const Cell* points = cells + TILE_LINE(WRITE_LANES) * NATURAL_PITCH;
      const int slot = TILE_SLOT(WRITE_LANES);
      const int row = TILE_ROW(WRITE_LANES);
      const int k = TILE_POINT(WRITE_LANES);
      const int mirror =
          (row == 0 ? 0 : PLANE_ROWS - row) * LINE_LENGTH + (k == 0 ? 0 : LINE_LENGTH - k);
      results[slot] = with_cell(results[slot], turn, points[row * LINE_LENGTH + k]);
      if (UNTANGLES) mirrors[slot] = with_cell(mirrors[slot], turn, points[mirror]);
      if (turn < TURNS - 1) continue;

      const Line line = row_of(line_of(job, TILE_LINE(WRITE_LANES)), row);
      const Complex scale = PAIRS_ROWS ? scales[TILE_LINE(WRITE_LANES)] : COMPLEX(1, 1);
      if (UNTANGLES) {
        write_untangled(job, line, k, results[slot], mirrors[slot], scale);
      } else {
        write_point(job, line, k, multiply_parts(results[slot], scale));
      }
    }
  }
  FOR_MIDDLES {
    const Line line = row_of(line_of(job, TILE_LINE(MIDDLE_LANES)), TILE_ROW(MIDDLE_LANES));
    if (line.exists)
      write_bin(job, mirror_of(line), LINE_LENGTH / 2, conjugate(middles[row_round]) * OUT_SCALE);
  }
}

INLINE void write_directly(const Complex* v, Job job, SHARED const Complex* scales) {
  const Line line = line_of(job, LINE(FINAL));
  if (!line.exists) return;
  const Complex scale = PAIRS_ROWS ? scales[LINE(FINAL)] : COMPLEX(1, 1);
  FOR_POINTS(FINAL)
    write_point(job, row_of(line, ROW(FINAL)), POINT(FINAL), multiply_parts(v[SLOT(FINAL)], scale));
}

INLINE void transform_tile(Job job, SHARED Complex* shared) {
  SHARED Cell* cells = (SHARED Cell*)shared;
  SHARED Complex* scales = (SHARED Complex*)(cells + CELLS);
  Complex v[POINTS_HELD];
#if IN_FORM == PACKED_SPECTRUM && REST > TILE_LINES && COLUMNS == 1 && REST % TILE_LINES == 0 && \
    STAGES == 1
  // Tiles that mirror each other read the same bins, so they follow each other while L2 has those.
  const uint place = job.tile % (REST / TILE_LINES);
  job.tile += (place % 2 == 0 ? place / 2 : REST / TILE_LINES - 1 - place / 2) - (Unsigned)place;
#endif

#if PAIRS_ROWS
  read_row_pair(v, job, cells, scales);
#elif STAGES_INPUT
  read_staged(v, job, cells);
#else
  read_directly(v, job);
#endif
#if PREFETCH_TILES > 0
  prefetch_rows(job);
#endif

  transform_lines(v, job, cells);

  // Lines past the end read the last one, and there is no other barrier before it is overwritten.
  if (OVERWRITES && LAST == 0) SYNCHRONISE();
#if STAGES_OUTPUT
  write_staged(v, job, cells, scales);
#else
  write_directly(v, job, scales);
#endif
}
