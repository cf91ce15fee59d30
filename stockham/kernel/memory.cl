// How a stage reads and writes device memory, and what a cell of shared memory holds.

// Where whole points would not fit, the cells hold their real parts and then their imaginary parts,
// and at need each of those by halves. An exchange is a loop over these TURNS.
#if TURNS > 1
typedef Real Cell;
INLINE Cell cell_of(Complex point, int turn) { return turn < TURNS / 2 ? point.x : point.y; }
INLINE Complex with_cell(Complex point, int turn, Cell cell) {
  return turn < TURNS / 2 ? COMPLEX(cell, point.y) : COMPLEX(point.x, cell);
}
#else
typedef Complex Cell;
INLINE Cell cell_of(Complex point, int turn) { return point; }
INLINE Complex with_cell(Complex point, int turn, Cell cell) { return cell; }
#endif

typedef struct {
  Index row, part, offset, column;
  // Counted from `row`, which is the first of its plane.
  int plane_row;
  // A line past the end reads the last one again and writes nothing; a missing partner likewise.
  bool exists, has_partner;
} Line;

INLINE Unsigned lines_in(Index rows) {
#if PAIR_GROUP_ROWS > 0
  return (Unsigned)(rows / PAIR_GROUP_ROWS) * ((PAIR_GROUP_ROWS + 1) / 2);
#else
  return (Unsigned)(PAIRS_ROWS ? (rows + 1) / 2 : rows / PLANE_ROWS) *
         (COLUMNS * REST * ACTIVE_PARTS);
#endif
}

INLINE Line line_of(Job job, int line_in_tile) {
  Unsigned number = job.tile * TILE_LINES + line_in_tile;
  Line line;
  // The grid ends with the last line where that ends a tile. Knowing so spares the branches that
  // would keep the loads of a line's twiddles from overlapping.
  line.exists = COLUMNS * REST * ACTIVE_PARTS % TILE_LINES == 0 || number < lines_in(job.rows);
  if (!line.exists) number = lines_in(job.rows) - 1;
  line.row = number / (COLUMNS * REST * ACTIVE_PARTS) * (PAIRS_ROWS ? 2 : PLANE_ROWS);
  line.plane_row = 0;
  line.part = number / (COLUMNS * REST) % ACTIVE_PARTS;
  line.offset = number / COLUMNS % REST;
  line.column = number % COLUMNS;
  line.has_partner = line.row + 1 < job.rows;
#if PAIR_GROUP_ROWS > 0
  // A group's pairs are neighbouring lines, so their filter is read from memory once.
  const Unsigned member = number % ((PAIR_GROUP_ROWS + 1) / 2) * 2;
  const Unsigned group = number / ((PAIR_GROUP_ROWS + 1) / 2);
  line.row =
      (group / PAIR_DISTANCE * PAIR_GROUP_ROWS + member) * PAIR_DISTANCE + group % PAIR_DISTANCE;
  line.has_partner = PAIR_GROUP_ROWS % 2 == 0 || member + 1 < PAIR_GROUP_ROWS;
#endif
  return line;
}

INLINE Line row_of(Line plane, int row) {
  plane.plane_row = row;
  return plane;
}

// In a plane, a real signal's bins mirror those of another row.
INLINE Line mirror_of(Line line) {
  return row_of(line, line.plane_row == 0 ? 0 : PLANE_ROWS - line.plane_row);
}

INLINE Line partner_of(Line line) {
  line.row += line.has_partner * PAIR_DISTANCE;
  return line;
}

INLINE Complex table(Job job, Index at) { return load_table(job.tables + at); }

// For a count that is a quotient. Given `entries + x / 8`, NVIDIA's OpenCL compiler may add x
// bytes.
INLINE GLOBAL const Complex* skipped(GLOBAL const Complex* entries, uint count) {
  return (GLOBAL const Complex*)((GLOBAL const char*)entries + count * (uint)sizeof(Complex));
}

// A chirp's, or the twiddle of a phase of a shared axis for the plane's row that the line is in.
INLINE Complex weight(Job job, Index weights, Line line, Index point) {
  if (SHARED_PLANE_ROWS > 1)
    job.tables = skipped(job.tables, (Unsigned)line.column / (COLUMNS / SHARED_PLANE_ROWS));
  return table(job, weights + point * SHARED_PLANE_ROWS);
}

INLINE GLOBAL const char* in_line(Job job, Line line) {
  if (STAGE == 0) line.row += job.first_row;
  return job.in + (long)(IN_START(line) + (Index)line.plane_row * IN_ROW_STRIDE) * IN_NUMBER_BYTES;
}
INLINE GLOBAL char* out_line(Job job, Line line) {
  if (STAGE == STAGES - 1) line.row += job.first_row;
  return job.out +
         (long)(OUT_START(line) + (Index)line.plane_row * OUT_ROW_STRIDE) * OUT_NUMBER_BYTES;
}

INLINE Real load_real(GLOBAL const char* start, Index at) {
  if (IS_NARROW(IN_TYPE)) return widen(IN_TYPE, LOAD(READING, (GLOBAL const ushort*)start + at)).x;
  return LOAD(READING, (GLOBAL const Real*)start + at);
}

INLINE Complex load_complex(GLOBAL const char* start, Index at) {
  if (IS_NARROW(IN_TYPE)) return widen(IN_TYPE, LOAD(READING, (GLOBAL const uint*)start + at));
  return LOAD(READING, (GLOBAL const Complex*)start + at);
}

INLINE void store_real(GLOBAL char* start, Index at, Real value) {
  if (IS_NARROW(OUT_TYPE)) {
    ((GLOBAL ushort*)start)[at] = narrow(OUT_TYPE, COMPLEX(value, 0));
  } else {
    ((GLOBAL Real*)start)[at] = value;
  }
}

INLINE void store_complex(GLOBAL char* start, Index at, Complex value) {
  if (IS_NARROW(OUT_TYPE)) {
    STORE(WRITING, (GLOBAL uint*)start + at, narrow(OUT_TYPE, value));
  } else {
    STORE(WRITING, (GLOBAL Complex*)start + at, value);
  }
}

// Whether the array ends before number `at` of a line, which then reads as zero or is not written.
#define IS_PADDING(at) (IN_EXTENT > 0 && (at) >= IN_EXTENT)
#define IS_CROPPED(at) (OUT_EXTENT > 0 && (at) >= OUT_EXTENT)
// Likewise where an algorithm's passes are longer than the line.
#define IS_PAST_THE_LINE(point) (SIZE > LINE_LENGTH * PLANE_ROWS && (point) >= LINE_LENGTH)

INLINE Real read_real(Job job, Line line, Index j) {
  return IS_PADDING(j) ? 0 : load_real(in_line(job, line), j * IN_STRIDE);
}

INLINE void write_real(Job job, Line line, Index k, Real value) {
  if (!IS_CROPPED(k)) store_real(out_line(job, line), k * OUT_STRIDE, value);
}

// Bin k of the caller's filter, normalised. It is applied along the axis that is transformed last.
INLINE Complex filter_bin(Job job, Line line, Index k) {
  line.row += job.first_row;
  const Index at = FILTER_START(line) + k * FILTER_STRIDE;
  const Complex bin = IS_NARROW(FILTER_TYPE)
                          ? widen(FILTER_TYPE, LOAD(NORMAL, (GLOBAL const uint*)job.filter + at))
                          : load_table((GLOBAL const Complex*)job.filter + at);
  return bin * FILTER_SCALE;
}

INLINE Complex read_bin(Job job, Line line, Index j) {
  if (IS_PADDING(j)) return COMPLEX(0, 0);
  const Complex bin = load_complex(in_line(job, line), j * IN_STRIDE);
  return FILTERS_ON_READING ? multiply(bin, filter_bin(job, line, j)) : bin;
}

// Where bin j of a real signal is in its half spectrum, and what that makes of it.
INLINE Index lower_bin(Index j) { return min(j, (Index)REAL_LENGTH - j); }
INLINE Complex mirrored(Complex bin, Index j) {
  const bool is_real = PLANE_ROWS == 1 && (j == 0 || 2 * j == REAL_LENGTH);
  return COMPLEX(bin.x, is_real ? 0 : 2 * j < REAL_LENGTH ? bin.y : -bin.y);
}

INLINE Complex read_form(Job job, Line line, int point, Index j) {
  if (IN_FORM == REAL || IN_FORM == ROW_PAIR) return COMPLEX(read_real(job, line, j), 0);
  if (IN_FORM == PACKED_REAL && IN_HAS_ALIGNED_PAIRS)
    return IS_PADDING(2 * j) ? COMPLEX(0, 0) : load_complex(in_line(job, line), j);
  if (IN_FORM == PACKED_REAL)
    return COMPLEX(read_real(job, line, 2 * j), read_real(job, line, 2 * j + 1));
  if (IN_FORM == HALF_SPECTRUM || IN_FORM == SPECTRUM_PAIR)
    return mirrored(read_bin(job, 2 * j < REAL_LENGTH ? line : mirror_of(line), lower_bin(j)), j);
  Complex bin = read_bin(job, line, j);
  if (IN_FORM != PACKED_SPECTRUM) return bin;
  Complex mirror = conjugate(read_bin(job, mirror_of(line), REAL_LENGTH / 2 - j));
  // Only the Hermitian part of the first and the last column belongs to a real signal.
  if (PLANE_ROWS == 1 && j == 0) bin.y = mirror.y = 0;
  if (PLANE_ROWS > 1 && j == 0) {
    bin = multiply_add(bin, 0.5f, conjugate(read_bin(job, mirror_of(line), 0)) * (Real)0.5f);
    mirror = multiply_add(mirror, 0.5f, read_bin(job, line, REAL_LENGTH / 2) * (Real)0.5f);
  }
  Complex twiddle = table(job, REAL_TWIDDLE_TABLE + point);
  if (REST > 1) twiddle = multiply(twiddle, table(job, REAL_OFFSET_TABLE + line.offset));
  return bin + mirror + multiply(bin - mirror, conjugate(twiddle));
}

INLINE Complex read_packed_column(Job job, Line line, uint point) {
  const Index mirror_part = line.part == 0 ? 0 : PARTS - line.part;
  const Index pair = point / 2;
  const Complex bin = read_bin(job, line, line.part * (LINE_LENGTH / 2) + pair);
  const Complex mirror = conjugate(read_bin(job, line, mirror_part * (LINE_LENGTH / 2) + pair));
  return point % 2 == 0 ? bin + mirror : times_i(mirror - bin);
}

// The way back from read_packed_column(): joins the two columns that this line ends as.
INLINE Complex read_joined_columns(Job job, Line line, Index part) {
  const Index lower = min(part, (Index)LINE_LENGTH * REST - part);
  const Index at = 2 * line.part * LOWER_PARTS_READ + lower;
  const Complex even = read_bin(job, line, at);
  const Complex odd =
      multiply(read_bin(job, line, at + LOWER_PARTS_READ), table(job, REAL_TWIDDLE_TABLE + lower));
  return 2 * part < LINE_LENGTH * REST
             ? even - odd
             : conjugate(multiply(even + odd, table(job, MIRROR_TABLE + line.part)));
}

INLINE Complex read_point(Job job, Line line, int point) {
  if (IN_FORM == PACKED_COLUMNS) return read_packed_column(job, line, point);
  if (IN_FORM == LOWER_PARTS)
    return read_joined_columns(job, line, (Index)point * REST + line.offset);
  const Index j = (line.part * LINE_LENGTH + point) * REST + line.offset;
  if (IS_PAST_THE_LINE(point) || (IN_IS_CUT && j >= IN_POINTS)) return COMPLEX(0, 0);
  Complex value = read_form(job, line, point, j);
  if (HAS_WINDOW) value = multiply_parts(value, table(job, WINDOW_TABLE + j));
  if (IN_CONJUGATES) value = conjugate(value);
  const bool weighs = IN_HAS_WEIGHTS && INNER_LENGTH == 1;
  return weighs ? multiply(value, weight(job, IN_WEIGHT_TABLE, line, j)) : value;
}

INLINE void write_bin(Job job, Line line, Index k, Complex bin) {
  if (WRITES_DECIBELS) {
    write_real(job, line, k, decibels(bin));
  } else if (!IS_CROPPED(k)) {
    store_complex(out_line(job, line), k * OUT_STRIDE, bin);
  }
}

INLINE void write_point(Job job, Line line, int point, Complex value) {
  const Index parts = OUT_FORM == LOWER_PARTS ? ACTIVE_PARTS : PARTS;
  const Index k = (point * parts + line.part) * REST + line.offset;
  if (!line.exists || IS_PAST_THE_LINE(point) || (OUT_IS_CUT && k >= OUT_POINTS)) {
    return;
  }
  if (OUT_HAS_WEIGHTS && INNER_LENGTH == 1)
    value = multiply(value, weight(job, OUT_WEIGHT_TABLE, line, k));
  if (OUT_CONJUGATES) value = conjugate(value);
  value = value * OUT_SCALE;
  if (OUT_FORM == REAL || OUT_FORM == ROW_PAIR) {
    write_real(job, line, k, value.x);
    if (OUT_FORM == ROW_PAIR && line.has_partner) write_real(job, partner_of(line), k, value.y);
  } else if (OUT_FORM == PACKED_REAL && OUT_HAS_ALIGNED_PAIRS) {
    if (!IS_CROPPED(2 * k)) store_complex(out_line(job, line), k, value);
  } else if (OUT_FORM == PACKED_REAL) {
    write_real(job, line, 2 * k, value.x);
    write_real(job, line, 2 * k + 1, value.y);
  } else if (OUT_FORM == HALF_SPECTRUM) {
    const bool is_upper = 2 * k > REAL_LENGTH;
    const bool mirrors_itself = line.part == 0 || 2 * line.part == PARTS;
    if (is_upper && mirrors_itself) return;
    write_bin(job, line, is_upper ? REAL_LENGTH - k : k, is_upper ? conjugate(value) : value);
  } else {
    write_bin(job, line, k, value);
  }
}

// Makes two bins from result k and its mirror image. `scales` undo the scaling of paired rows.
INLINE void write_untangled(Job job, Line line, int k, Complex result, Complex mirror,
                            Complex scales) {
  if (!line.exists) return;
  const Complex sum = result + conjugate(mirror);
  const Complex difference = result - conjugate(mirror);
  if (OUT_FORM == SPECTRUM_PAIR) {
    write_bin(job, line, k, sum * (scales.x / 2) * OUT_SCALE);
    if (line.has_partner)
      write_bin(job, partner_of(line), k, times_i(difference) * (scales.y / -2) * OUT_SCALE);
    return;
  }
  const Complex odd = multiply(difference, table(job, REAL_TWIDDLE_TABLE + k));
  write_bin(job, line, k, multiply_add(sum, 0.5f, odd) * OUT_SCALE);
  write_bin(job, mirror_of(line), LINE_LENGTH - k,
            conjugate(multiply_add(sum, 0.5f, odd * (Real)-1)) * OUT_SCALE);
}
