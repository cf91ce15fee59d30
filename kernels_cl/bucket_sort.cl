// Sorts digests by using that they are uniform. An entry is a digest's top 32 bits and its index.
// A partition deals the entries into buckets of about 2000, and a group deals each bucket into
// slots of about one, in local memory. An entry's rank is then its slot's start plus the entries
// there that precede it; only equal prefixes send it back to the digests. So 8 bytes an entry move
// two or three times, where a radix sort moves 20 bytes sixteen times, and bandwidth is the bound.
// Buckets that repeats have swollen are left to the merge sort.
//
// Follows partition.cl and merge_sort.cl. The host defines BUCKET_ITEMS, SLOT_BITS and SLOT_LIMIT.

#define SLOTS (1 << SLOT_BITS)

// Also clears the counters.
kernel void take_prefixes(global const Digest* restrict digests, uint n,
                          global Entry* restrict entries, global uint* restrict counters,
                          uint counter_count) {
  const uint i = get_global_id(0);
  if (i < n) entries[i] = (Entry)(prefix_of(digests[i]), i);
  if (i < counter_count) counters[i] = 0;
}

// The level before has put the entries in order of its own bins, so no entry of a tile has a lower
// bin than this.
uint first_bin_of(global const Entry* tile, uint shift, uint new_bits) {
  return (*tile).x >> shift >> new_bits << new_bits;
}

kernel void count_bins(global const Entry* restrict entries, uint n, uint shift, uint new_bits,
                       global uint* restrict counters, uint first_counter) {
  local uint counts[GROUP];
  const uint item = get_local_id(0);
  const uint first = get_group_id(0) * TILE_SIZE;
  const uint first_bin = first_bin_of(entries + first, shift, new_bits);
  global uint* bin_counts = counters + first_counter + first_bin;
  Entry tile[TILE_ITEMS];
  const uint present = load_tile(entries + first, n - first, tile);
  counts[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint k = 0; k < TILE_ITEMS; ++k) {
    if ((present >> k & 1) == 0) continue;
    const uint counter = (tile[k].x >> shift) - first_bin;
    if (counter < GROUP) {
      atomic_inc(counts + counter);
    } else {
      atomic_inc(bin_counts + counter);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (counts[item] != 0) atomic_add(bin_counts + item, counts[item]);
}

// Where a bin starts, once its level's cursors have reached their bins' ends.
uint start_of(global const uint* ends, uint bin) { return bin == 0 ? 0 : ends[bin - 1]; }

// Turns counts into starts, a group for each bin of the level before.
kernel void start_bins(global uint* counters, uint coarse_counter, uint first_counter,
                       uint new_bits) {
  local ScanSpace scan;
  const uint item = get_local_id(0);
  const bool has_bin = item < 1U << new_bits;
  const uint counter = first_counter + (get_group_id(0) << new_bits) + item;
  const uint coarse_start = start_of(counters + coarse_counter, get_group_id(0));
  const uint start = sum_before(has_bin ? counters[counter] : 0, &scan).x;
  if (has_bin) counters[counter] = coarse_start + start;
}

kernel void fill_bins(global const Entry* restrict entries, uint n, uint shift, uint new_bits,
                      global uint* restrict counters, uint first_counter,
                      global Entry* restrict binned) {
  local DealSpace space;
  const uint first = get_group_id(0) * TILE_SIZE;
  const uint first_bin = first_bin_of(entries + first, shift, new_bits);
  const Bins bins = {binned, counters + first_counter, shift, 0};
  Entry tile[TILE_ITEMS];
  uint present = load_tile(entries + first, n - first, tile);
  // A tile that spans several old bins can reach past its counters. Such entries go alone.
#pragma unroll
  for (uint k = 0; k < TILE_ITEMS; ++k) {
    const uint bin = tile[k].x >> shift;
    if ((present >> k & 1) == 0 || bin - first_bin < GROUP) continue;
    binned[reserve(bins, bin, 1)] = tile[k];
    present &= ~(1U << k);
  }
  deal_tile(tile, present, bins, first_bin, &space);
}

uint slot_of(Entry entry, uint bucket_shift) {
  return (entry.x >> (bucket_shift - SLOT_BITS)) % SLOTS;
}

// Turns the counts of a group's slots into starts, and adds the end of the last.
void start_slots(local uint* counts, local ScanSpace* scan) {
  local uint8* mine = (local uint8*)counts + get_local_id(0);
  uint8 ends = *mine;
  ends.s1357 += ends.s0246;
  ends.s2367 += ends.s1155;
  ends.s4567 += ends.s3333;
  const uint2 sums = sum_before(ends.s7, scan);
  *mine = sums.x + (uint8)(0, ends.s012, ends.s3456);
  if (get_local_id(0) == 0) counts[SLOTS] = sums.y;
  barrier(CLK_LOCAL_MEM_FENCE);
}

// A group a bucket.
kernel void sort_buckets(global const Digest* restrict digests, global uint* counters,
                         global MergeTile* restrict merge_tiles, global uint* restrict order,
                         global const Entry* restrict entries, uint first_counter,
                         uint bucket_shift) {
  local Entry lined_up[BUCKET_ITEMS * GROUP];
  local uint starts[SLOTS + 1] __attribute__((aligned(32)));
  local ScanSpace scan;
  local uint is_swollen;
  local uint first_merge_tile;
  const uint item = get_local_id(0);
  const uint begin = start_of(counters + first_counter, get_group_id(0));
  const uint size = counters[first_counter + get_group_id(0)] - begin;

  Entry mine[BUCKET_ITEMS];
#pragma unroll
  for (uint k = 0; k < BUCKET_ITEMS; ++k) {
    mine[k] = k * GROUP + item < size ? entries[begin + k * GROUP + item] : (Entry)0;
  }
#pragma unroll
  for (uint k = 0; k < SLOTS; k += GROUP) starts[k + item] = 0;
  if (item == 0) is_swollen = size > BUCKET_ITEMS * GROUP;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint ranks[BUCKET_ITEMS];
  uint highest_rank = 0;
#pragma unroll
  for (uint k = 0; k < BUCKET_ITEMS; ++k) {
    ranks[k] = k * GROUP + item < size ? atomic_inc(starts + slot_of(mine[k], bucket_shift)) : 0;
    highest_rank = max(highest_rank, ranks[k]);
  }
  if (highest_rank >= SLOT_LIMIT) atomic_or(&is_swollen, 1);
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint ranked = is_swollen ? 0 : size;
  if (is_swollen && item == 0) first_merge_tile = atomic_add(counters, tiles_of_bucket(size));
  start_slots(starts, &scan);
  if (is_swollen) list_bucket(begin, size, merge_tiles + first_merge_tile);
#pragma unroll
  for (uint k = 0; k < BUCKET_ITEMS; ++k) {
    if (k * GROUP + item >= ranked) continue;
    lined_up[starts[slot_of(mine[k], bucket_shift)] + ranks[k]] = mine[k];
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint i = item; i < ranked; i += GROUP) {
    const Entry entry = lined_up[i];
    const uint end = starts[slot_of(entry, bucket_shift) + 1];
    uint rank = starts[slot_of(entry, bucket_shift)];
#pragma unroll 1
    for (uint other = rank; other < end; ++other) {
      const Entry rival = lined_up[other];
      rank += rival.x < entry.x;
      if (rival.x == entry.x && other != i) rank += index_precedes(digests, rival.y, entry.y);
    }
    order[begin + rank] = entry.y;
  }
}
