// Which points of its line a thread reads, and which results it ends with. An algorithm that
// arranges them otherwise defines these again.

#undef FOR_INPUTS
#undef INPUT_SLOT
#undef INPUT_ROW
#undef INPUT_POINT
#define FOR_INPUTS FOR_POINTS(0)
#define INPUT_SLOT SLOT(0)
#define INPUT_ROW ROW(0)
#define INPUT_POINT POINT(0)

// Puts a turn's share of the results into the cells, in their natural order.
#undef PUT_RESULTS
#define PUT_RESULTS \
  FOR_POINTS(FINAL) NATURAL_CELL(FINAL) = cell_of(v[SLOT(FINAL)], turn)
