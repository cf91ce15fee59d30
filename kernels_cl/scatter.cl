// A scatter with no random access to memory. A random write of 4 bytes costs the memory a read and
// a write of a whole sector, so it is cheaper to stream (target, value) entries through a few
// passes of a partition, until each bin covers a window of the output that fits in local memory.
// The map is a permutation, so a bin never has more entries than targets: bin b lies at b << shift,
// and nothing is counted first. The speed is bound by bandwidth: 16 bytes an element and pass.
//
// Follows follow_map.cl and partition.cl. The host defines WINDOW and NEAR. counters[0] says
// whether any tile was binned, and each level's cursors lie further on.

#define VOTERS 16

kernel void clear_counters(global uint* counters, uint count) {
  if (get_global_id(0) < count) counters[get_global_id(0)] = 0;
}

// The first pass. A tile whose targets mostly follow each other is written where it belongs at
// once, so an orderly map costs one pass, and one that is orderly in places pays for the rest.
kernel void scatter_or_bin(global const Value* restrict values, global const uint* restrict map,
                           global const uint* restrict stencil, uint predicate, ulong n,
                           global Value* restrict output, global uint* restrict counters,
                           global Entry* restrict binned, uint first_counter, uint shift) {
  local DealSpace space;
  local uint votes[VOTERS];
  const uint item = get_local_id(0);
  const Share share = share_of(n, TILE_ITEMS);
  const uint next_target = map[min((ulong)share.first + 1, n - 1)];
  Entry entries[TILE_ITEMS];
#pragma unroll
  for (int k = 0; k < TILE_ITEMS; ++k) {
    const size_t i = share.first + k * GROUP;
    entries[k] = is_there(share, k) ? (Entry)(map[i], values[i]) : (Entry)0;
  }
  uint present = 0;
#pragma unroll
  for (int k = 0; k < TILE_ITEMS; ++k) {
    present |= (uint)is_selected(share, k, stencil, predicate) << k;
  }

  if (item % (GROUP / VOTERS) == 0) {
    votes[item / (GROUP / VOTERS)] = abs_diff((uint)entries[0].x, next_target) <= NEAR;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  uint near = 0;
#pragma unroll
  for (uint voter = 0; voter < VOTERS; ++voter) near += votes[voter];
  if (near > VOTERS / 2) {
#pragma unroll
    for (uint k = 0; k < TILE_ITEMS; ++k) {
      if (present >> k & 1) output[entries[k].x] = entries[k].y;
    }
    return;
  }
  if (item == 0) atomic_or(counters, 1);
  const Bins bins = {binned, counters + first_counter, shift, 1U << shift};
  deal_tile(entries, present, bins, 0, &space);
}

// The first of this group's jobs, from `job` on, that has any entries. A bin is `bin_jobs` jobs of
// TILE_SIZE. Skipping them here keeps conditions away from the barriers, which PoCL miscompiles.
uint next_job(uint job, uint jobs, global const uint* bin_counts, uint bin_jobs) {
  while (job < jobs && job % bin_jobs * TILE_SIZE >= bin_counts[job / bin_jobs]) {
    job += get_num_groups(0);
  }
  return job;
}

// A later pass: splits each of the coarse bins into fine ones.
kernel void split_bins(global uint* counters, global const Entry* restrict coarse,
                       uint coarse_counter, uint coarse_shift, uint coarse_bins,
                       global Entry* restrict fine, uint fine_counter, uint fine_shift) {
  local DealSpace space;
  const Bins bins = {fine, counters + fine_counter, fine_shift, 1U << fine_shift};
  const uint bin_tiles = ((1U << coarse_shift) - 1) / TILE_SIZE + 1;
  const uint jobs = counters[0] == 0 ? 0 : coarse_bins * bin_tiles;
  global const uint* counts = counters + coarse_counter;
  for (uint job = next_job(get_group_id(0), jobs, counts, bin_tiles); job < jobs;
       job = next_job(job + get_num_groups(0), jobs, counts, bin_tiles)) {
    const uint bin = job / bin_tiles;
    const uint done = job % bin_tiles * TILE_SIZE;
    Entry entries[TILE_ITEMS];
    const uint present =
        load_tile(coarse + (bin << coarse_shift) + done, counts[bin] - done, entries);
    deal_tile(entries, present, bins, bin << (coarse_shift - fine_shift), &space);
  }
}

// The last pass. A window that its bin does not fill starts from what the output holds.
kernel void write_windows(global const uint* restrict counters, global const Entry* restrict binned,
                          uint first_counter, ulong n, global Value* restrict output) {
  local Value window[WINDOW];
  const uint item = get_local_id(0);
  const uint bins = counters[0] == 0 ? 0 : (n - 1) / WINDOW + 1;
  global const uint* counts = counters + first_counter;
  for (uint bin = next_job(get_group_id(0), bins, counts, 1); bin < bins;
       bin = next_job(bin + get_num_groups(0), bins, counts, 1)) {
    const uint count = counts[bin];
    const uint size = min((uint)n - bin * WINDOW, (uint)WINDOW);
    global const Entry* from = binned + bin * WINDOW + item;
    global Value* targets = output + bin * WINDOW + item;
    Entry entries[WINDOW / GROUP];
#pragma unroll
    for (uint k = 0; k < WINDOW; k += GROUP) {
      entries[k / GROUP] = k + item < count ? from[k] : (Entry)0;
    }
    if (count < size) {
#pragma unroll
      for (uint k = 0; k < WINDOW; k += GROUP) {
        if (k + item < size) window[k + item] = targets[k];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < WINDOW; k += GROUP) {
      if (k + item < count) window[entries[k / GROUP].x % WINDOW] = entries[k / GROUP].y;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < WINDOW; k += GROUP) {
      if (k + item < size) targets[k] = window[k + item];
    }
  }
}
