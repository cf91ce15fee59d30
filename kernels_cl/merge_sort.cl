// The sort for buckets of any size and content, such as a million equal digests: a merge sort of
// their indices. Only the device knows which buckets need it, so it keeps a list of their tiles,
// and the kernels here end at once when the list is empty. A tile's digests are fetched by index
// into local memory, where each finds its place by a binary search; those searches are the bound.
//
// Follows digest.cl. The host defines GROUP and MERGE_ITEMS. counters[0] is the list's length.

#define MERGE_TILE (MERGE_ITEMS * GROUP)

// No two keys are equal, so every way of sorting them is stable.
bool precedes(Digest a, uint a_index, Digest b, uint b_index) {
  return is_equal(a, b) ? a_index < b_index : is_less(a, b);
}

bool index_precedes(global const Digest* digests, uint a, uint b) {
  return precedes(digests[a], a, digests[b], b);
}

typedef struct {
  uint bucket_begin;
  uint bucket_size;
  // Within the bucket.
  uint begin;
  // The passes that merge the bucket's tiles into one run.
  uint passes;
} MergeTile;

uint size_of(MergeTile tile) { return min((uint)MERGE_TILE, tile.bucket_size - tile.begin); }

uint tiles_of_bucket(uint size) { return (size + MERGE_TILE - 1) / MERGE_TILE; }

// A group fills the places in the list that it has reserved.
void list_bucket(uint begin, uint size, global MergeTile* places) {
  const uint tiles = tiles_of_bucket(size);
  for (uint k = get_local_id(0); k < tiles; k += GROUP) {
    const MergeTile tile = {begin, size, k * MERGE_TILE, 32 - clz(tiles - 1)};
    places[k] = tile;
  }
}

// Where a bucket's runs lie after `done` passes, such that its last pass writes `order`.
global uint* runs_after(uint done, MergeTile tile, global uint* order, global uint* spare) {
  return ((tile.passes - done) % 2 == 0 ? order : spare) + tile.bucket_begin;
}

typedef struct {
  Digest digests[MERGE_TILE];
  uint indices[MERGE_TILE];
} Keys;

void put_key(local Keys* keys, uint i, Digest digest, uint index) {
  keys->digests[i] = digest;
  keys->indices[i] = index;
}

// Where the key at `i` goes when the sorted runs [begin, middle) and [middle, end) are merged.
uint merged_place(local const Keys* keys, uint i, uint begin, uint middle, uint end) {
  const Digest digest = keys->digests[i];
  const uint index = keys->indices[i];
  uint low = i < middle ? middle : begin;
  uint high = i < middle ? end : middle;
  while (low < high) {
    const uint probe = (low + high) / 2;
    if (precedes(keys->digests[probe], keys->indices[probe], digest, index)) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  return i + low - middle;
}

// Makes each listed tile one sorted run. An entry's y is its index.
kernel void sort_tiles(global const Digest* restrict digests, global const uint* restrict counters,
                       global const MergeTile* restrict tiles, global uint* order,
                       global uint* spare, global const uint2* restrict entries) {
  local Keys keys;
  const uint item = get_local_id(0);
  const uint jobs = counters[0];
  for (uint job = get_group_id(0); job < jobs; job += get_num_groups(0)) {
    const MergeTile tile = tiles[job];
    const uint size = size_of(tile);
    for (uint i = item; i < size; i += GROUP) {
      const uint index = entries[tile.bucket_begin + tile.begin + i].y;
      put_key(&keys, i, digests[index], index);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint run = 1; run < MERGE_TILE; run *= 2) {
      Digest held[MERGE_ITEMS];
      uint indices[MERGE_ITEMS];
      uint places[MERGE_ITEMS];
#pragma unroll
      for (uint k = 0; k < MERGE_ITEMS; ++k) {
        const uint i = k * GROUP + item;
        if (i >= size) continue;
        const uint begin = i & ~(2 * run - 1);
        held[k] = keys.digests[i];
        indices[k] = keys.indices[i];
        places[k] =
            merged_place(&keys, i, begin, min(begin + run, size), min(begin + 2 * run, size));
      }
      barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
      for (uint k = 0; k < MERGE_ITEMS; ++k) {
        if (k * GROUP + item < size) put_key(&keys, places[k], held[k], indices[k]);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    global uint* sorted = runs_after(0, tile, order, spare) + tile.begin;
    for (uint i = item; i < size; i += GROUP) sorted[i] = keys.indices[i];
  }
}

// The two runs that one pass merges into the stretch where a tile lies. The right follows the left.
typedef struct {
  global const uint* left;
  uint left_size;
  uint right_size;
  // The keys of the merged run that come before the tile.
  uint before_tile;
} RunPair;

RunPair pair_at(MergeTile tile, uint pass, global uint* order, global uint* spare) {
  const uint run = MERGE_TILE << pass;
  const uint begin = tile.begin & ~(2 * run - 1);
  const uint left_size = min(run, tile.bucket_size - begin);
  const RunPair pair = {runs_after(pass, tile, order, spare) + begin, left_size,
                        min(run, tile.bucket_size - begin - left_size), tile.begin - begin};
  return pair;
}

// How many of the first `count` merged keys come from the left run.
uint left_share(RunPair pair, global const Digest* digests, uint count) {
  global const uint* right = pair.left + pair.left_size;
  uint low = count - min(count, pair.right_size);
  uint high = min(count, pair.left_size);
  while (low < high) {
    const uint probe = (low + high) / 2;
    if (index_precedes(digests, pair.left[probe], right[count - 1 - probe])) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  return low;
}

// Merges runs of MERGE_TILE << pass in pairs. Finding where a tile's keys come from is a long chain
// of loads, so a group does that for both ends of up to 128 of its tiles at once.
kernel void merge_runs(global const Digest* restrict digests, global const uint* restrict counters,
                       global const MergeTile* restrict tiles, global uint* order,
                       global uint* spare, uint pass) {
  local Keys keys;
  local uint left_shares[GROUP];
  const uint item = get_local_id(0);
  const uint groups = get_num_groups(0);
  const uint jobs = counters[0];
  for (uint job = get_group_id(0), turn = 0; job < jobs; job += groups, turn = (turn + 2) % GROUP) {
    const uint searched = job + item / 2 * groups;
    if (turn == 0 && searched < jobs && pass < tiles[searched].passes) {
      const MergeTile tile = tiles[searched];
      const RunPair pair = pair_at(tile, pass, order, spare);
      left_shares[item] = left_share(pair, digests, pair.before_tile + item % 2 * size_of(tile));
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const MergeTile tile = tiles[job];
    const uint size = pass < tile.passes ? size_of(tile) : 0;
    const RunPair pair = pair_at(tile, pass, order, spare);
    const uint left = size == 0 ? 0 : left_shares[turn];
    const uint middle = size == 0 ? 0 : left_shares[turn + 1] - left;
    const uint right = pair.left_size + pair.before_tile - left;
    for (uint i = item; i < size; i += GROUP) {
      const uint index = pair.left[i < middle ? left + i : right + i - middle];
      put_key(&keys, i, digests[index], index);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    global uint* merged = runs_after(pass + 1, tile, order, spare) + tile.begin;
    for (uint i = item; i < size; i += GROUP) {
      merged[merged_place(&keys, i, 0, middle, size)] = keys.indices[i];
    }
  }
}
