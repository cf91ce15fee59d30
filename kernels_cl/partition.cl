// One pass of a partition by key, shared by the sort and the scatter. A group counts its tile's
// entries by bin, reserves room in each bin with one global atomic, and lines the entries up in
// local memory, so that they leave in runs. Groups never wait for each other, and the order within
// a bin is left to chance. A pass is bound by memory bandwidth.
//
// The host defines GROUP (256), TILE_ITEMS and Entry: a vector of a key (x) and a value (y).

#define TILE_SIZE (TILE_ITEMS * GROUP)

typedef struct {
  // 16 rows of 16 items, padded so that a column meets no bank twice.
  uint rows[16][17];
  uint row_sums[16];
} ScanSpace;

// The sum of `value` over the group's earlier items (x), and over all of them (y).
// A barrier must lie between two calls.
uint2 sum_before(uint value, local ScanSpace* space) {
  const uint item = get_local_id(0);
  space->rows[item / 16][item % 16] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item < 16) {
    uint running = 0;
#pragma unroll
    for (uint column = 0; column < 16; ++column) {
      const uint next = space->rows[item][column];
      space->rows[item][column] = running;
      running += next;
    }
    space->row_sums[item] = running;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint before = space->rows[item / 16][item % 16];
  uint total = 0;
#pragma unroll
  for (uint row = 0; row < 16; ++row) {
    if (row == item / 16) before += total;
    total += space->row_sums[row];
  }
  return (uint2)(before, total);
}

// Bin b takes the keys with key >> shift = b. Its next entry goes to b × spacing + cursors[b].
typedef struct {
  global Entry* entries;
  global uint* cursors;
  uint shift;
  uint spacing;
} Bins;

uint reserve(Bins bins, uint bin, uint count) {
  return bin * bins.spacing + atomic_add(bins.cursors + bin, count);
}

// Takes an item's share of the first TILE_SIZE of `count` entries, and returns a bit for each.
uint load_tile(global const Entry* from, uint count, Entry* entries) {
  uint present = 0;
#pragma unroll
  for (uint k = 0; k < TILE_ITEMS; ++k) {
    const uint i = k * GROUP + get_local_id(0);
    entries[k] = i < count ? from[i] : (Entry)0;
    present |= (uint)(i < count) << k;
  }
  return present;
}

typedef struct {
  Entry lined_up[TILE_SIZE];
  uint counts[GROUP];
  uint displacements[GROUP];
  ScanSpace scan;
} DealSpace;

// Every entry must belong to one of the 256 bins from `first_bin` on.
__attribute__((always_inline)) void deal_tile(const Entry* entries, uint present, Bins bins,
                                              uint first_bin, local DealSpace* space) {
  const uint item = get_local_id(0);
  space->counts[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint ranks[TILE_ITEMS];
#pragma unroll
  for (uint k = 0; k < TILE_ITEMS; ++k) {
    const uint counter = ((uint)entries[k].x >> bins.shift) - first_bin;
    ranks[k] = present >> k & 1 ? atomic_inc(space->counts + counter) : 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint count = space->counts[item];
  const uint target = count == 0 ? 0 : reserve(bins, first_bin + item, count);
  const uint2 sums = sum_before(count, &space->scan);
  space->counts[item] = sums.x;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < TILE_ITEMS; ++k) {
    if ((present >> k & 1) == 0) continue;
    const uint counter = ((uint)entries[k].x >> bins.shift) - first_bin;
    space->lined_up[space->counts[counter] + ranks[k]] = entries[k];
  }
  space->displacements[item] = target - sums.x;
  barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll
  for (uint k = 0; k < TILE_ITEMS; ++k) {
    const uint i = k * GROUP + item;
    if (i >= sums.y) continue;
    const Entry entry = space->lined_up[i];
    bins.entries[space->displacements[((uint)entry.x >> bins.shift) - first_bin] + i] = entry;
  }
}
