// A balanced binary search tree with no pointers. Its keys are the top 32 bits of digests, and
// three levels (7 keys) share one 32-byte node, so the tree is a fourteenth of the digests' size
// and mostly stays in the cache. Its leaves are the sorted digests themselves. A look-up so makes
// about one random access to memory, whose rate is the bound, where a binary search makes several.
//
// Follows digest.cl. The host defines LEAF_DIGESTS and ABSENT.

// An item a key. Key c of a node is the prefix of the last digest under its child c. The child
// with the last digest of all has the greatest prefix there is, so no search goes past it.
kernel void build_tree(global const Digest* restrict sorted, uint n, uint depth, uint nodes,
                       global uint* restrict keys) {
  const uint key = get_global_id(0);
  if (key >= 8 * nodes) return;
  ulong child_digests = (ulong)LEAF_DIGESTS << 3 * (depth - 1);
  uint child = key;
  for (uint width = 8; child >= width; width *= 8) {
    child -= width;
    child_digests /= 8;
  }
  const ulong end = (child + 1) * child_digests;
  keys[key] = end < n && key % 8 != 7 ? prefix_of(sorted[end - 1]) : UINT_MAX;
}

// The first leaf whose last digest has at least this prefix.
uint find_leaf(global const uint8* restrict nodes, uint depth, uint prefix) {
  uint node = 0;
  uint leaf = 0;
  for (uint level = 0; level < depth; ++level) {
    // The keys are in order, so counting the lesser ones takes all three turns at once.
    const int8 lesser = nodes[node] < prefix;
    const int4 halves = lesser.lo + lesser.hi;
    const uint child = -(halves.x + halves.y + halves.z + halves.w);
    node = 8 * node + 1 + child;
    leaf = 8 * leaf + child;
  }
  return leaf;
}

kernel void look_up(global const Digest* restrict sorted, uint n, uint depth,
                    global const uint8* restrict nodes, global const Digest* restrict queries,
                    global int* restrict answers) {
  const uint i = get_global_id(0);
  if (i >= n) return;
  const Digest query = queries[i];
  uint low = find_leaf(nodes, depth, prefix_of(query)) * LEAF_DIGESTS;
  uint high = min(low + LEAF_DIGESTS, n) - 1;
  // Digests that share the query's prefix can fill more leaves: try the next, then all the rest.
  Digest found = sorted[high];
  for (uint stride = LEAF_DIGESTS; high < n - 1 && is_less(found, query); stride = n) {
    low = high + 1;
    high += min(stride, n - 1 - high);
    found = sorted[high];
  }
  while (low < high) {
    const uint probe = (low + high) / 2;
    const Digest digest = sorted[probe];
    if (is_less(digest, query)) {
      low = probe + 1;
    } else {
      high = probe;
      found = digest;
    }
  }
  answers[i] = is_equal(found, query) ? (int)high : ABSENT;
}
