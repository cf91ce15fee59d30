// Local memory holds whole points or, where those would not fit, their real parts and then their
// imaginary parts, and at need each of those by halves. An exchange is a loop over these TURNS.

#if TURNS > 1
typedef Real Cell;
INLINE Cell cell_of(Complex point, int turn) { return turn < TURNS / 2 ? point.x : point.y; }
INLINE Complex with_cell(Complex point, int turn, Cell cell) {
  return turn < TURNS / 2 ? (Complex)(cell, point.y) : (Complex)(point.x, cell);
}
#else
typedef Complex Cell;
INLINE Cell cell_of(Complex point, int turn) { return point; }
INLINE Complex with_cell(Complex point, int turn, Cell cell) { return cell; }
#endif

#define SYNCHRONISE() barrier(CLK_LOCAL_MEM_FENCE)

// A work-item's line in the tile, and its place among that line's work-items. Neighbouring
// work-items must be neighbours in device memory, whichever way the lines lie there.
INLINE int line_in_tile(bool across) {
  const uint item = get_local_id(0);
  return TILE_LINES == 1 ? 0 : across ? item % TILE_LINES : item / LINE_THREADS;
}

INLINE int place_in_line(bool across) {
  const uint item = get_local_id(0);
  return TILE_LINES == 1 ? item : across ? item / TILE_LINES : item % LINE_THREADS;
}

// OF(RADIX, 1) is RADIX_1, and OF(put, 1) is put_1.
#define PASTE(name, pass) name##_##pass
#define OF(name, pass) PASTE(name, pass)

// A work-item does one butterfly of a pass in each round, unless the pass has run out of them.
#define BUTTERFLY(pass) (place_in_line(OF(ACROSS, pass)) + round * LINE_THREADS)
#define FOR_BUTTERFLIES(pass)                                                     \
  UNROLL for (int round = 0; round < OF(ROUNDS, pass);                            \
              ++round) if ((round + 1) * LINE_THREADS <= OF(BUTTERFLIES, pass) || \
                           BUTTERFLY(pass) < OF(BUTTERFLIES, pass))

// Within those, a leg is held in v[SLOT], and is POINT of its line in the first and the last pass.
#define FOR_LEGS(pass) UNROLL for (int leg = 0; leg < OF(RADIX, pass); ++leg)
#define SLOT(pass) (round * OF(RADIX, pass) + leg)
#define POINT(pass) (BUTTERFLY(pass) + leg * OF(BUTTERFLIES, pass))
