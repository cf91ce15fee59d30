#pragma once

#include <cstddef>
#include <cstdint>

namespace gpugauge::plan {

/// A leaf is this many of the sorted digests, in place: what one access to memory brings.
inline constexpr std::uint32_t leaf_digests = 4;

/// A complete binary tree over the leaves, three levels to a node of 8 words. The children of
/// node k are 8k + 1 … 8k + 8.
struct Tree {
  /// Levels of nodes.
  std::uint32_t depth = 1;
  /// The nodes that a search can reach: the last level ends with the digests.
  std::uint32_t nodes = 0;
};

constexpr Tree plan_tree(std::size_t n) {
  const std::size_t last_level_nodes = (n - 1) / leaf_digests / 8 + 1;
  Tree tree;
  for (std::uint32_t width = 1; width < last_level_nodes; width *= 8) {
    tree.nodes += width;
    ++tree.depth;
  }
  tree.nodes += static_cast<std::uint32_t>(last_level_nodes);
  return tree;
}

}  // namespace gpugauge::plan
