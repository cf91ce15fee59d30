#include "bindings.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::opencl;
  const auto add = [&](const char* workload, const char* name, const char* summary, auto prepare) {
    registry.add(implementation(workload, name, summary, prepare));
  };
  add("julia", "naive", "a work-group of one item for each pixel", julia_naive);
  add("julia", "tuned", "bursts of iterations, with the survivors packed between", julia_tuned);
  add("hash-compare", "naive", "hashes byte by byte, then compares", hash_compare_naive);
  add("hash-compare", "tuned", "hashes word by word, and compares at once", hash_compare_tuned);
  add("hash-sort", "tuned", "buckets by prefix, each sorted in local memory", hash_sort_tuned);
  add("hash-tree", "tuned", "a tree of prefixes, three levels to a node", hash_tree_tuned);
  add("copy", "tuned", "16-byte pieces; scatters go through bins", copy_tuned);
  add("settle", "naive", "a work-item for each bet", settle_naive);
  add("settle", "tuned", "coalesced 16-byte pieces through local memory", settle_tuned);
}
