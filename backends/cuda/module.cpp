#include "bindings.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::cuda;
  const auto add = [&](const char* workload, const char* name, const char* summary, auto prepare) {
    registry.add(implementation(workload, name, summary, prepare));
  };
  add("julia", "naive", "a block of one thread for each pixel", julia_naive);
  add("julia", "tuned", "bursts of iterations, with the survivors packed between", julia_tuned);
  add("hash-compare", "naive", "hashes byte by byte, then compares", hash_compare_naive);
  add("hash-compare", "tuned", "hashes word by word, and compares at once", hash_compare_tuned);
  add("hash-sort", "cub", "CUB's radix sort of 128-bit keys", hash_sort_cub);
  add("hash-sort", "cub-prefix", "CUB's radix sort of 32-bit prefixes, then the ties",
      hash_sort_cub_prefix);
  add("hash-sort", "tuned", "buckets by prefix, each sorted in shared memory", hash_sort_tuned);
  add("hash-tree", "thrust", "thrust::lower_bound on the sorted digests", hash_tree_thrust);
  add("hash-tree", "tuned", "a tree of prefixes, three levels to a sector", hash_tree_tuned);
  add("copy", "thrust", "Thrust's algorithm of the same name", copy_thrust);
  add("copy", "tuned", "16-byte pieces; scatters go through bins", copy_tuned);
  add("settle", "naive", "a thread for each bet", settle_naive);
  add("settle", "tuned", "coalesced 16-byte pieces through shared memory", settle_tuned);
  registry.add(gpugauge::Library{"cuda", "thrust", thrust_version});
  registry.add(gpugauge::Library{"cuda", "cub", cub_version});
}
