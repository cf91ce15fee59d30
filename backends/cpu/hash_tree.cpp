#include "workloads/hash_tree.hpp"

#include <algorithm>

#include "bindings.hpp"

namespace gpugauge::cpu {

/// A sorted array is a balanced tree already, and a binary search walks it.
Enqueue hash_tree_std(Device& /*device*/, const Params& params, Buffers buffers) {
  using namespace hash_tree;
  const auto* sorted = buffers[sorted_buffer].as<const Digest>();
  const auto* queries = buffers[queries_buffer].as<const Digest>();
  auto* answers = buffers[answers_buffer].as<std::int32_t>();
  return [=, n = params.count("n")] {
#pragma omp parallel for
    for (std::size_t i = 0; i < n; ++i) {
      const Digest* const found = std::lower_bound(sorted, sorted + n, queries[i]);
      const bool is_hit = found != sorted + n && *found == queries[i];
      answers[i] = is_hit ? static_cast<std::int32_t>(found - sorted) : absent;
    }
  };
}

}  // namespace gpugauge::cpu
