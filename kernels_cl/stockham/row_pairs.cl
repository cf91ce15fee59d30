// Two real rows of odd length go through one complex transform. Its rounding errors land in both,
// so each is first scaled by a power of two to about the other's energy.

#define FAN_IN 16

// The squares of a row may overflow or vanish, so they are summed at two scales.
INLINE Complex energies(Complex point) {
  const Complex large = point * ldexp((Real)1, ENERGY_EXPONENT);
  const Complex small = point * ldexp((Real)1, -ENERGY_EXPONENT);
  if (SOURCE == SOURCE_ROW_PAIR) return (Complex)(large.x * large.x, small.x * small.x);
  return (Complex)(large.x * large.x + large.y * large.y, small.x * small.x + small.y * small.y);
}

INLINE Real log2_of_norm(Complex sums) {
  return isinf(sums.x) ? LOG2(sums.y) / 2 + ENERGY_EXPONENT : LOG2(sums.x) / 2 - ENERGY_EXPONENT;
}

INLINE Real power_of_two(Real exponent) {
  return ldexp((Real)1,
               (int)clamp(exponent, (Real)(-2 * ENERGY_EXPONENT), (Real)(2 * ENERGY_EXPONENT)));
}

// Sums over the work-items of each line, into that line's first two `sums`.
INLINE void sum_over_line(local Complex* sums, Complex first, Complex second) {
  const int place = place_in_line(false);
  sums[2 * place] = first;
  sums[2 * place + 1] = second;
  SYNCHRONISE();
  UNROLL for (int width = LINE_THREADS; width > 1; width = (width + FAN_IN - 1) / FAN_IN) {
    const int next_width = (width + FAN_IN - 1) / FAN_IN;
    if (place < next_width) {
      for (int other = place + next_width; other < width; other += next_width) {
        first += sums[2 * other];
        second += sums[2 * other + 1];
      }
      sums[2 * place] = first;
      sums[2 * place + 1] = second;
    }
    SYNCHRONISE();
  }
}

// Leaves in `scales` what each line's two results must be multiplied by: 0 for a row of zeros.
INLINE void read_row_pair(Complex* v, Memory memory, local Cell* cells, local Complex* scales) {
  const Line line = line_of(memory, line_in_tile(false));
  Line partner = line;
  partner.row += line.has_partner;
  Complex others[POINTS_HELD];
  Complex first = 0;
  Complex second = 0;
  FOR_BUTTERFLIES(0)
    FOR_LEGS(0) {
      v[SLOT(0)] = read_point(memory, line, POINT(0));
      others[SLOT(0)] = read_point(memory, partner, POINT(0));
      first += energies(v[SLOT(0)]);
      second += energies(others[SLOT(0)]);
    }
  local Complex* sums = (local Complex*)cells + 2 * LINE_THREADS * line_in_tile(false);
  sum_over_line(sums, first, second);
  first = sums[0];
  second = sums[1];

  const Real first_log = first.x == 0 ? 0 : log2_of_norm(first);
  const Real second_log = second.x == 0 ? 0 : log2_of_norm(second);
  const Complex up = (Complex)(power_of_two(rint(first_log)),
                               power_of_two(rint(first_log) + rint(second_log - first_log)));
  const Complex down = (Complex)(power_of_two(-rint(first_log)),
                                 power_of_two(-rint(first_log) - rint(second_log - first_log)));
  if (place_in_line(false) == 0) {
    scales[line_in_tile(false)] = (Complex)(first.x == 0 ? 0 : up.x, second.x == 0 ? 0 : up.y);
  }
  SYNCHRONISE();

  // The second row goes in as the imaginary part, which a conjugated input negates.
  FOR_BUTTERFLIES(0)
    FOR_LEGS(0) {
      const Complex other = others[SLOT(0)] * (CONJUGATES_INPUT ? -down.y : down.y);
      v[SLOT(0)] = SOURCE == SOURCE_ROW_PAIR ? (Complex)(v[SLOT(0)].x * down.x, other.x)
                                             : multiply_add(v[SLOT(0)], down.x, times_i(other));
    }
}
