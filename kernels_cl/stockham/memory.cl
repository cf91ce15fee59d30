// How a stage reads and writes device memory. backends/fft_plan/stage.hpp defines the terms.

enum {
  SOURCE_COMPLEX,
  SOURCE_REAL,
  SOURCE_HALF_SPECTRUM,
  SOURCE_PACKED_SPECTRUM,
  SOURCE_PACKED_COLUMNS,
  SOURCE_ROW_PAIR,
  SOURCE_SPECTRUM_PAIR
};
enum {
  SINK_COMPLEX,
  SINK_REAL,
  SINK_HALF_SPECTRUM,
  SINK_PACKED_SPECTRUM,
  SINK_ROW_PAIR,
  SINK_SPECTRUM_PAIR
};

typedef struct {
  global const Complex* in;
  global Complex* out;
  global const Complex* tables;
  Index rows;
} Memory;

typedef struct {
  Index row;
  Index part;
  Index offset;
  Index column;
  // A line past the end reads the last row again and writes nothing; a missing partner likewise.
  bool exists;
  bool has_partner;
} Line;

INLINE Line line_of(Memory memory, int line_in_tile) {
  const Unsigned number = (Unsigned)get_group_id(0) * TILE_LINES + line_in_tile;
  const Index row = number / (COLUMNS * REST * ACTIVE_PARTS) * (PAIRS_ROWS ? 2 : 1);
  // The grid ends with the last line where that ends a tile. Knowing so spares the branches that
  // would keep the loads of a line's twiddles from overlapping.
  const bool exists = COLUMNS * REST * ACTIVE_PARTS % TILE_LINES == 0 || row < memory.rows;
  const Line line = {.row = min(row, memory.rows - 1),
                     .part = number / (COLUMNS * REST) % ACTIVE_PARTS,
                     .offset = number / COLUMNS % REST,
                     .column = number % COLUMNS,
                     .exists = exists,
                     .has_partner = row + 1 < memory.rows};
  return line;
}

INLINE Complex read_mirrored(global const Complex* bins, Index j) {
  const Complex bin = bins[min(j, (Index)REAL_LENGTH - j)];
  return (Complex)(bin.x, j == 0 ? 0 : 2 * j < REAL_LENGTH ? bin.y : -bin.y);
}

INLINE Complex read_source(Memory memory, Line line, Index j) {
  global const Complex* points = memory.in + line.row * IN_PITCH;
  global const Real* reals = (global const Real*)memory.in + line.row * IN_PITCH;
  switch (SOURCE) {
    case SOURCE_REAL:
    case SOURCE_ROW_PAIR:
      return (Complex)(reals[j], 0);
    case SOURCE_HALF_SPECTRUM:
    case SOURCE_SPECTRUM_PAIR:
      return read_mirrored(points, j);
    case SOURCE_PACKED_SPECTRUM: {
      Complex bin = points[j];
      Complex mirror = conjugate(points[REAL_LENGTH / 2 - j]);
      if (j == 0) bin.y = mirror.y = 0;
      return bin + mirror +
             multiply(bin - mirror, conjugate(memory.tables[REAL_TWIDDLE_TABLE + j]));
    }
    default:
      return points[j * COLUMNS + line.column];
  }
}

INLINE Complex read_packed_column(Memory memory, Line line, int point) {
  global const Complex* pairs = memory.in + line.row * IN_PITCH + point / 2;
  const Complex bin = pairs[line.part * (LINE_LENGTH / 2)];
  const Complex mirror =
      conjugate(pairs[(line.part == 0 ? 0 : PARTS - line.part) * (LINE_LENGTH / 2)]);
  return point % 2 == 0 ? bin + mirror : times_i(mirror - bin);
}

INLINE Complex read_point(Memory memory, Line line, int point) {
  if (SOURCE == SOURCE_PACKED_COLUMNS) return read_packed_column(memory, line, point);
  const Index j = (line.part * LINE_LENGTH + point) * REST + line.offset;
  if ((CONVOLVES && point >= LINE_LENGTH) || (PADS_INPUT && j >= IN_POINTS)) return 0;
  Complex value = read_source(memory, line, j);
  if (CONJUGATES_INPUT) value = conjugate(value);
  return WEIGHS_INPUT ? multiply(value, memory.tables[IN_WEIGHT_TABLE + j]) : value;
}

INLINE void write_bin(Memory memory, Index at, Complex bin) {
  if (WRITES_DECIBELS) {
    ((global Real*)memory.out)[at] = decibels(bin);
  } else {
    memory.out[at] = bin;
  }
}

INLINE void write_point(Memory memory, Line line, int point, Complex value) {
  const Index k = ((Index)point * PARTS + line.part) * REST + line.offset;
  if (!line.exists || (CONVOLVES && point >= LINE_LENGTH) || (CUTS_OUTPUT && k >= OUT_POINTS)) {
    return;
  }
  if (WEIGHS_OUTPUT) value = multiply(value, memory.tables[OUT_WEIGHT_TABLE + k]);
  if (CONJUGATES_OUTPUT) value = conjugate(value);
  const Index start = line.row * OUT_PITCH;
  if (SINK == SINK_REAL || SINK == SINK_ROW_PAIR) {
    global Real* reals = (global Real*)memory.out + start;
    reals[k] = value.x;
    if (SINK == SINK_ROW_PAIR && line.has_partner) reals[OUT_PITCH + k] = value.y;
  } else if (SINK == SINK_HALF_SPECTRUM) {
    const bool is_upper = 2 * k > REAL_LENGTH;
    const bool mirrors_itself = line.part == 0 || 2 * line.part == PARTS;
    if (is_upper && mirrors_itself) return;
    write_bin(memory, start + (is_upper ? REAL_LENGTH - k : k),
              is_upper ? conjugate(value) : value);
  } else {
    write_bin(memory, start + k * COLUMNS + line.column, value);
  }
}

// Makes two bins from result k and its mirror image. `scales` undo the scaling of paired rows.
INLINE void write_untangled(Memory memory, Line line, int k, Complex result, Complex mirror,
                            Complex scales) {
  if (!line.exists) return;
  const Complex sum = result + conjugate(mirror);
  const Complex difference = result - conjugate(mirror);
  const Index start = line.row * OUT_PITCH;
  if (SINK == SINK_SPECTRUM_PAIR) {
    write_bin(memory, start + k, sum * (scales.x / 2));
    if (line.has_partner) {
      write_bin(memory, start + OUT_PITCH + k, times_i(difference) * (scales.y / -2));
    }
    return;
  }
  const Complex odd = multiply(difference, memory.tables[REAL_TWIDDLE_TABLE + k]);
  write_bin(memory, start + k, multiply_add(sum, 0.5f, odd));
  if (2 * k != LINE_LENGTH) {
    write_bin(memory, start + LINE_LENGTH - k, conjugate(multiply_add(sum, 0.5f, -odd)));
  }
}
