// One pass. The host repeats this for each: PASS is its number, TABLES that of its twiddles,
// PREVIOUS that of the pass before it, and WAY_BACK that of the pass after it in the transposed
// transform.
//
// A butterfly writes the cells that it read, so a pass needs one barrier. The outputs so far select
// the cell by their digits, in reverse; the last pass thereby finds its outputs in natural order.

// A butterfly's digits that are transformed already, and its others. Between the first pass and the
// last, either may be the faster, whichever has fewer bank conflicts.
INLINE uint OF(done_of, PASS)(uint butterfly) {
  return OF(HAS_REST_FIRST, PASS) ? butterfly / (OF(BUTTERFLIES, PASS) / OF(DONE, PASS))
                                  : butterfly % OF(DONE, PASS);
}
INLINE uint OF(rest_of, PASS)(uint butterfly) {
  return OF(HAS_REST_FIRST, PASS) ? butterfly % (OF(BUTTERFLIES, PASS) / OF(DONE, PASS))
                                  : butterfly / OF(DONE, PASS);
}

INLINE int OF(cell_of_leg, PASS)(uint leg) {
  if (OF(LEG_ROWS, PASS) == 1) return leg * OF(LEG_PITCH, PASS);
  return leg % OF(ROW_LEGS, PASS) * OF(LEG_PITCH, PASS) +
         leg / OF(ROW_LEGS, PASS) * OF(LEG_ROW_PITCH, PASS);
}

INLINE int OF(reversed_digits, PASS)(uint done_index) {
#if OF(DONE, PASS) == 1
  return 0;
#else
  return OF(reversed_digits, PREVIOUS)(done_index % OF(DONE, PREVIOUS)) +
         OF(cell_of_leg, PREVIOUS)(done_index / OF(DONE, PREVIOUS));
#endif
}

// A point's half is that of the first pass's output that it comes from.
INLINE bool OF(has_turn, PASS)(int leg, int turn) {
  const int digit = PASS == 0 ? leg : THREAD % RADIX_0;
  return TURNS < 4 || (2 * digit < RADIX_0) == (turn % 2 == 0);
}

INLINE int OF(first_cell, PASS)(uint butterfly, int turn) {
  const int half_start = TURNS < 4 ? 0 : turn % 2 * (RADIX_0 / 2 * LEG_PITCH_0);
  const uint rest = OF(rest_of, PASS)(butterfly);
  return LINE(PASS) * (PLANE_ROWS * ROW_PITCH) +
         OF(reversed_digits, PASS)(OF(done_of, PASS)(butterfly)) - half_start +
         (PLANE_ROWS == 1 ? rest
                          : rest % OF(ROW_REST, PASS) + rest / OF(ROW_REST, PASS) * ROW_PITCH);
}

// With FOR_POINTS here, NVIDIA's OpenCL compiler may leave the loop rolled and the points in
// memory.
INLINE void OF(put, PASS)(const Complex* v, SHARED Cell* cells, int turn) {
  FOR_BUTTERFLIES(PASS) {
    SHARED Cell* first = cells + OF(first_cell, PASS)(BUTTERFLY(PASS), turn);
    UNROLL for (int leg = 0; leg < OF(RADIX, PASS); ++leg) {
      if (OF(has_turn, PASS)(leg, turn))
        first[OF(cell_of_leg, PASS)(leg)] = cell_of(v[SLOT(PASS)], turn);
    }
  }
}

INLINE void OF(get, PASS)(Complex* v, SHARED const Cell* cells, int turn) {
  FOR_BUTTERFLIES(PASS) {
    SHARED const Cell* first = cells + OF(first_cell, PASS)(BUTTERFLY(PASS), turn);
    UNROLL for (int leg = 0; leg < OF(RADIX, PASS); ++leg) {
      if (OF(has_turn, PASS)(leg, turn))
        v[SLOT(PASS)] = with_cell(v[SLOT(PASS)], turn, first[OF(cell_of_leg, PASS)(leg)]);
    }
  }
}

// tables.cpp describes the table.
INLINE void OF(twiddle, PASS)(Complex* legs, Job job, uint butterfly, int odd_bins) {
  const int step = OF(TWIDDLE_STEP, TABLES);
  const int done = OF(DONE, PASS) / OF(FASTER, PASS);
  if (done == 1) return;
  const int rows = step - 1 + (OF(ROW_LEGS, PASS) - 1) / step;
  job.tables = skipped(job.tables, OF(done_of, PASS)(butterfly) / OF(FASTER, PASS)) +
               (OF(TWIDDLE_TABLE, TABLES) + odd_bins * rows * done);
  Complex fine[OF(TWIDDLE_STEP, TABLES)];
  Complex coarse = COMPLEX(1, 0);
  UNROLL for (int leg = 1; leg < OF(ROW_LEGS, PASS); ++leg) {
    if (leg < step) fine[leg] = table(job, (leg - 1) * done);
    if (leg % step == 0) coarse = table(job, (step + leg / step - 2) * done);
    const Complex twiddle = leg < step        ? fine[leg]
                            : leg % step == 0 ? coarse
                                              : multiply(fine[leg % step], coarse);
    UNROLL for (int each = leg; each < OF(RADIX, PASS); each += OF(ROW_LEGS, PASS)) legs[each] =
        multiply(legs[each], twiddle);
  }
}

#define OWN_BUTTERFLY OF(OF(butterfly, OF(RADIX, PASS)), OF(LEG_ROWS, PASS))

// By halves, the first pass's points arrive in slots that have yet to be sent, hence the copy; and
// the other half may still be reading the cells of the exchange before, hence one more barrier.
#define EXCHANGE(from, to)                                                      \
  Complex sent[POINTS_HELD];                                                    \
  if (TURNS == 4) {                                                             \
    UNROLL for (int slot = 0; slot < POINTS_HELD; ++slot) sent[slot] = v[slot]; \
  }                                                                             \
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {                             \
    if (turn > 0 || (TURNS == 4 && from > 0)) SYNCHRONISE();                    \
    OF(put, from)(TURNS == 4 && from == 0 ? sent : v, cells, turn);             \
    SYNCHRONISE();                                                              \
    OF(get, to)(v, cells, turn);                                                \
  }

// The passes up to this one. With `odd_bins`, bin k is bin 2k + 1 of the line padded to twice its
// size.
INLINE void OF(forward, PASS)(Complex* v, Job job, SHARED Cell* cells, int odd_bins) {
#if OF(DONE, PASS) > 1
  OF(forward, PREVIOUS)(v, job, cells, odd_bins);
  EXCHANGE(PREVIOUS, PASS)
#endif
  FOR_BUTTERFLIES(PASS) {
    OF(twiddle, PASS)(v + round * OF(RADIX, PASS), job, BUTTERFLY(PASS), odd_bins);
    OWN_BUTTERFLY(v + round * OF(RADIX, PASS));
  }
}

// The same steps in reverse order, which is the transposed transform: nothing need be reordered.
INLINE void OF(transposed, PASS)(Complex* v, Job job, SHARED Cell* cells, int odd_bins) {
  FOR_BUTTERFLIES(PASS) {
    OWN_BUTTERFLY(v + round * OF(RADIX, PASS));
    OF(twiddle, PASS)(v + round * OF(RADIX, PASS), job, BUTTERFLY(PASS), odd_bins);
  }
#if OF(DONE, PASS) > 1
  EXCHANGE(PASS, WAY_BACK)
  OF(transposed, WAY_BACK)(v, job, cells, odd_bins);
#endif
}
