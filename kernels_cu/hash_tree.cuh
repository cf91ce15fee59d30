// A balanced binary search tree with no pointers. Its keys are the top 32 bits of digests, and
// three levels (7 keys) share one 32-byte sector, so the tree is a fourteenth of the digests' size
// and mostly stays in the cache. Its leaves are the sorted digests themselves. A look-up so makes
// about one random access to memory, whose rate is the bound, where a binary search makes several.

#pragma once

#include "common/tiles.hpp"
#include "workloads/hash_tree.hpp"

namespace gpugauge::hash_tree {

__device__ inline std::uint32_t prefix_of(const Digest& digest) { return digest.high >> 32U; }

/// A thread a key. Key c of a node is the prefix of the last digest under its child c. The child
/// with the last digest of all has the greatest prefix there is, so no search goes past it.
__global__ void build_tree(const Digest* __restrict__ sorted, std::uint32_t n, plan::Tree tree,
                           std::uint32_t* __restrict__ keys) {
  const std::uint32_t key = blockIdx.x * plan::block_threads + threadIdx.x;
  if (key >= 8 * tree.nodes) return;
  std::uint64_t child_digests = std::uint64_t{plan::leaf_digests} << 3 * (tree.depth - 1);
  std::uint32_t child = key;
  for (std::uint32_t width = 8; child >= width; width *= 8) {
    child -= width;
    child_digests /= 8;
  }
  const std::uint64_t end = (child + 1) * child_digests;
  keys[key] = end < n && key % 8 != 7 ? prefix_of(sorted[end - 1]) : ~0U;
}

/// The first leaf whose last digest has at least this prefix.
__device__ inline std::uint32_t find_leaf(const uint4* __restrict__ nodes, std::uint32_t depth,
                                          std::uint32_t prefix) {
  std::uint32_t node = 0;
  std::uint32_t leaf = 0;
  for (std::uint32_t level = 0; level < depth; ++level) {
    const uint4 a = nodes[2 * node];
    const uint4 b = nodes[2 * node + 1];
    // The keys are in order, so counting the lesser ones takes all three turns at once.
    const std::uint32_t child = (a.x < prefix) + (a.y < prefix) + (a.z < prefix) + (a.w < prefix) +
                                (b.x < prefix) + (b.y < prefix) + (b.z < prefix);
    node = 8 * node + 1 + child;
    leaf = 8 * leaf + child;
  }
  return leaf;
}

__global__ void __launch_bounds__(plan::block_threads)
    look_up(const Digest* __restrict__ sorted, std::uint32_t n, const uint4* __restrict__ nodes,
            std::uint32_t depth, const Digest* __restrict__ queries,
            std::int32_t* __restrict__ answers) {
  const std::uint32_t i = blockIdx.x * plan::block_threads + threadIdx.x;
  if (i >= n) return;
  const Digest query = queries[i];
  std::uint32_t low = find_leaf(nodes, depth, prefix_of(query)) * plan::leaf_digests;
  std::uint32_t high = min(low + plan::leaf_digests, n) - 1;
  // Digests that share the query's prefix can fill more leaves: try the next, then all the rest.
  Digest found = sorted[high];
  for (std::uint32_t stride = plan::leaf_digests; high < n - 1 && found < query; stride = n) {
    low = high + 1;
    high += min(stride, n - 1 - high);
    found = sorted[high];
  }
  while (low < high) {
    const std::uint32_t probe = (low + high) / 2;
    const Digest digest = sorted[probe];
    if (digest < query) {
      low = probe + 1;
    } else {
      high = probe;
      found = digest;
    }
  }
  answers[i] = found == query ? static_cast<std::int32_t>(high) : absent;
}

}  // namespace gpugauge::hash_tree
