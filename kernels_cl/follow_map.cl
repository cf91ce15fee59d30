// Gathers and direct scatters. On a random map they are bound by the rate at which memory serves
// single sectors. An item takes several elements, a group's width apart, and makes all of its loads
// before its first store, to keep them in flight together.
//
// The host defines Value, GROUP, MAPPED_ITEMS, and the predicates ALWAYS and NONZERO.

// An item's elements, a group's width apart.
typedef struct {
  size_t first;
  // From `first` to the end of the group's tile. Bounds are cheaper to test in 32 bits.
  int reach;
} Share;

Share share_of(ulong n, uint items) {
  const size_t tile = get_group_id(0) * items * GROUP;
  const Share share = {tile + get_local_id(0),
                       (int)min(n - tile, (ulong)items * GROUP) - (int)get_local_id(0)};
  return share;
}

bool is_there(Share share, int k) { return k * GROUP < share.reach; }

// Whether element k is there and selected. With ALWAYS there is no stencil to read.
bool is_selected(Share share, int k, global const uint* restrict stencil, uint predicate) {
  const uint mark =
      is_there(share, k) && predicate != ALWAYS ? stencil[share.first + k * GROUP] : 0;
  return is_there(share, k) && (predicate == NONZERO ? mark != 0 : mark % 2 == 0);
}

kernel void gather(global const Value* restrict values, global const uint* restrict map,
                   global const uint* restrict stencil, uint predicate, ulong n,
                   global Value* restrict output) {
  const Share share = share_of(n, MAPPED_ITEMS);
  uint sources[MAPPED_ITEMS];
  bool selected[MAPPED_ITEMS];
  Value moved[MAPPED_ITEMS];
#pragma unroll
  for (int k = 0; k < MAPPED_ITEMS; ++k) {
    sources[k] = is_there(share, k) ? map[share.first + k * GROUP] : 0;
    selected[k] = is_selected(share, k, stencil, predicate);
  }
#pragma unroll
  for (int k = 0; k < MAPPED_ITEMS; ++k) moved[k] = selected[k] ? values[sources[k]] : 0;
#pragma unroll
  for (int k = 0; k < MAPPED_ITEMS; ++k) {
    if (selected[k]) output[share.first + k * GROUP] = moved[k];
  }
}

kernel void scatter(global const Value* restrict values, global const uint* restrict map,
                    global const uint* restrict stencil, uint predicate, ulong n,
                    global Value* restrict output) {
  const Share share = share_of(n, MAPPED_ITEMS);
  uint targets[MAPPED_ITEMS];
  bool selected[MAPPED_ITEMS];
  Value moved[MAPPED_ITEMS];
#pragma unroll
  for (int k = 0; k < MAPPED_ITEMS; ++k) {
    targets[k] = is_there(share, k) ? map[share.first + k * GROUP] : 0;
    moved[k] = is_there(share, k) ? values[share.first + k * GROUP] : 0;
    selected[k] = is_selected(share, k, stencil, predicate);
  }
#pragma unroll
  for (int k = 0; k < MAPPED_ITEMS; ++k) {
    if (selected[k]) output[targets[k]] = moved[k];
  }
}
