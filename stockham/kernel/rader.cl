// Rader's algorithm, for a line of prime length. Taken in the order of a generator's powers, the
// points other than 0 make a cyclic correlation of SIZE = LINE_LENGTH - 1, whose results are the
// bins in that same order.

// The points are reordered in shared memory, so threads simply read them side by side.
#undef FOR_INPUTS
#undef INPUT_SLOT
#undef INPUT_ROW
#undef INPUT_POINT
#define INPUT_SLOT slot
#define INPUT_ROW 0
#define INPUT_POINT (PLACE(0) + slot * LINE_THREADS)
#define FOR_INPUTS                                             \
  UNROLL for (int slot = 0; slot * LINE_THREADS < LINE_LENGTH; \
              ++slot) if ((slot + 1) * LINE_THREADS <= LINE_LENGTH || INPUT_POINT < LINE_LENGTH)

// Where point 0 waits, and then bin 0. Only a line's first thread uses it.
#define ZEROTH (POINTS_HELD - 1)

// The cell of the generator's power for POINT, in a line in its natural order.
#define ORDERED_CELL(order)                                                   \
  cells[LINE(0) * NATURAL_PITCH +                                             \
        LOAD(0, (GLOBAL const ushort*)(job.tables + ORDER_TABLE) + PLACE(0) + \
                    (order * SIZE + round * LINE_THREADS + leg * BUTTERFLIES_0))]

INLINE void reorder_inputs(Complex* v, Job job, SHARED Cell* cells) {
  Complex inputs[POINTS_HELD];
  FOR_INPUTS inputs[INPUT_SLOT] = v[INPUT_SLOT];
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    FOR_INPUTS cells[LINE(0) * NATURAL_PITCH + INPUT_POINT] = cell_of(inputs[INPUT_SLOT], turn);
    SYNCHRONISE();
    FOR_POINTS(0) v[SLOT(0)] = with_cell(v[SLOT(0)], turn, ORDERED_CELL(0));
    SYNCHRONISE();
  }
  v[ZEROTH] = inputs[0];
}

INLINE void rader(Complex* v, Job job, SHARED Cell* cells) {
  reorder_inputs(v, job, cells);
  OF(forward, LAST)(v, job, cells, 0);
  const Complex first_point = PLACE(0) == 0 ? v[ZEROTH] : COMPLEX(0, 0);
  v[ZEROTH] = first_point + v[0];
  GLOBAL const Complex* own_tables = job.tables + PLACE(LAST);
  FOR_POINTS(LAST) v[SLOT(LAST)] = multiply(v[SLOT(LAST)], ENTRY(own_tables, FILTER_TABLE, LAST));
  // What is added to the spectrum's mean reaches every bin.
  v[0] = v[0] + first_point;
  OF(transposed, LAST)(v, job, cells, 0);
}

INLINE void put_bins_in_order(const Complex* v, Job job, SHARED Cell* cells, int turn) {
  FOR_POINTS(0) ORDERED_CELL(1) = cell_of(v[SLOT(0)], turn);
  if (PLACE(0) == 0) cells[LINE(0) * NATURAL_PITCH] = cell_of(v[ZEROTH], turn);
}
