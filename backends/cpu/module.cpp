#include "gpugauge/module.hpp"

#include "bindings.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::cpu;
  const auto add = [&](const char* workload, const char* name, const char* summary, auto prepare) {
    registry.add(gpugauge::Implementation{workload, "cpu", name, summary, prepare});
  };
  add("julia", "openmp", "rows across the cores, pixels across the vector lanes", julia_openmp);
  add("hash-compare", "openssl", "OpenSSL's MD5 on every core", hash_compare_openssl);
  add("hash-sort", "std", "std::stable_sort on every core, then std::merge", hash_sort_std);
  add("hash-tree", "std", "std::lower_bound on every core", hash_tree_std);
  add("copy", "std", "the standard library's algorithms on every core", copy_std);
  add("settle", "openmp", "one loop across the cores", settle_openmp);
}
