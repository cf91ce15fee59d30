// Two real rows go through one complex transform. Its rounding errors land in both, so each is
// first scaled by a power of two to about the other's energy. A NaN or an infinity would land in
// both too, so a row that has one goes in as zeros and comes out as NaN.

// The squares of a row may overflow or vanish, so its energy is kept at two scales: with the
// points multiplied by 2 to the first exponent, and divided by 2 to the second.
#define RAISING_EXPONENT (IS_F64 ? 500 : 55)
#define LOWERING_EXPONENT (IS_F64 ? 511 : 63)

// A compiler may not drop arithmetic on zeros, even where it knows that they are padding.
#define FOR_SAMPLES FOR_INPUTS if (IN_FORM != ROW_PAIR || !IS_PADDING(INPUT_POINT))

INLINE Real sum_of_squares(const Complex* v, Real scale) {
  Real sum = 0;
  FOR_SAMPLES {
    const Complex point = v[INPUT_SLOT] * scale;
    sum = MULTIPLY_ADD(point.x, point.x, sum);
    if (IN_FORM == SPECTRUM_PAIR) sum = MULTIPLY_ADD(point.y, point.y, sum);
  }
  return sum;
}

// Its first part is NaN if a point is not finite.
INLINE Complex energy_of(const Complex* v) {
  const Real large = power_of_two(2 * RAISING_EXPONENT);
  const Real small = power_of_two(-2 * LOWERING_EXPONENT);
  const Real plain = sum_of_squares(v, 1);
  if (plain > power_of_two(-2 * RAISING_EXPONENT) && plain < large)
    return COMPLEX(plain * large, plain * small);
  return COMPLEX(sum_of_squares(v, power_of_two(RAISING_EXPONENT)) + sum_of_squares(v, 0),
                 sum_of_squares(v, power_of_two(-LOWERING_EXPONENT)));
}

// 256 times the binary logarithm of the row's norm, read from the energy's bits. All of a line's
// threads must agree on its rounding, which no compiler promises of log2() and rint().
INLINE int log_of_norm(Complex energy) {
  if (!(energy.x > 0)) return 0;
  const int bits = HIGH_WORD(isinf(energy.x) ? energy.y : energy.x) - HIGH_WORD((Real)1);
  return (bits >> (IS_F64 ? 13 : 16)) +
         256 * (isinf(energy.x) ? LOWERING_EXPONENT : -RAISING_EXPONENT);
}

// So that the power of two, its inverse and its half are all normal numbers.
INLINE int bounded(int exponent) {
  const int most = IS_F64 ? 1021 : 125;
  return min(max(exponent, -most), most);
}

// Replaces each thread's two energies by its line's.
#if HAS_SHUFFLE
// Lines need not begin or end with a warp.
INLINE void sum_over_line(Complex* energies, SHARED Cell* cells, SHARED Complex* scales) {
  const int lane = THREAD % 32;
  const int warp = THREAD / 32;
  const uint lanes = THREADS % 32 == 0 || warp < THREADS / 32 ? ~0U : (1U << THREADS % 32) - 1;
  const int followers = min(31 - lane, LINE_THREADS - 1 - PLACE(0));
  UNROLL for (int distance = 1; distance < min(32, LINE_THREADS); distance *= 2) {
    UNROLL for (int row = 0; row < 2; ++row) {
      const Complex other = COMPLEX(SHUFFLE_DOWN(lanes, energies[row].x, distance),
                                    SHUFFLE_DOWN(lanes, energies[row].y, distance));
      if (distance <= followers) energies[row] = energies[row] + other;
    }
  }
  SHARED Complex* sums = scales + TILE_LINES + 2 * LINE(0);
  if (lane == 0 || PLACE(0) == 0) {
    sums[2 * warp] = energies[0];
    sums[2 * warp + 1] = energies[1];
  }
  SYNCHRONISE();
  energies[0] = energies[1] = COMPLEX(0, 0);
  for (int other = LINE(0) * LINE_THREADS / 32; other * 32 < (LINE(0) + 1) * LINE_THREADS;
       ++other) {
    energies[0] = energies[0] + sums[2 * other];
    energies[1] = energies[1] + sums[2 * other + 1];
  }
}
#else
// A tree in the cells, whose every level sums 16.
INLINE void sum_over_line(Complex* energies, SHARED Cell* cells, SHARED Complex* scales) {
  SHARED Complex* sums = (SHARED Complex*)cells + 2 * LINE_THREADS * LINE(0);
  sums[2 * PLACE(0)] = energies[0];
  sums[2 * PLACE(0) + 1] = energies[1];
  SYNCHRONISE();
  UNROLL for (int width = LINE_THREADS; width > 1; width = (width + 15) / 16) {
    const int next_width = (width + 15) / 16;
    if (PLACE(0) < next_width) {
      for (int other = PLACE(0) + next_width; other < width; other += next_width) {
        energies[0] = energies[0] + sums[2 * other];
        energies[1] = energies[1] + sums[2 * other + 1];
      }
      sums[2 * PLACE(0)] = energies[0];
      sums[2 * PLACE(0) + 1] = energies[1];
    }
    SYNCHRONISE();
  }
  energies[0] = sums[0];
  energies[1] = sums[1];
  SYNCHRONISE();
}
#endif

// Leaves in `scales` what each line's two results must be multiplied by: the energy of a row that
// is zeros or not finite.
INLINE void read_row_pair(Complex* v, Job job, SHARED Cell* cells, SHARED Complex* scales) {
  const Line line = line_of(job, LINE(0));
  Complex others[POINTS_HELD];
  FOR_INPUTS {
    v[INPUT_SLOT] = read_point(job, line, INPUT_POINT);
    others[INPUT_SLOT] = read_point(job, partner_of(line), INPUT_POINT);
  }
  Complex energies[2] = {energy_of(v), energy_of(others)};
  sum_over_line(energies, cells, scales);

  if (isnan(energies[0].x)) FOR_INPUTS v[INPUT_SLOT] = COMPLEX(0, 0);
  if (isnan(energies[1].x)) FOR_INPUTS others[INPUT_SLOT] = COMPLEX(0, 0);

  const int first_log = log_of_norm(energies[0]);
  const int rounded = (first_log + 128) >> 8;
  const int first = bounded(rounded);
  const int second = bounded(rounded + ((log_of_norm(energies[1]) - first_log + 128) >> 8));
  // A line with several threads has barriers between here and its results.
  if (PLACE(0) == 0) {
    scales[LINE(0)] = COMPLEX(energies[0].x > 0 ? power_of_two(first) : energies[0].x,
                              energies[1].x > 0 ? power_of_two(second) : energies[1].x);
  }

  // The second row goes in as the imaginary part, which a conjugated input negates.
  const Real first_scale = power_of_two(-first);
  const Real second_scale = power_of_two(-second) * (IN_CONJUGATES ? -1 : 1);
  FOR_SAMPLES {
    const Complex other = others[INPUT_SLOT] * second_scale;
    v[INPUT_SLOT] = IN_FORM == ROW_PAIR ? COMPLEX(v[INPUT_SLOT].x * first_scale, other.x)
                                        : multiply_add(v[INPUT_SLOT], first_scale, times_i(other));
  }
}
