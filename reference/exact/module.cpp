#include "gpugauge/module.hpp"

#include "workloads.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::exact;
  registry.add(julia_workload());
  registry.add(hash_compare_workload());
  registry.add(hash_sort_workload());
  registry.add(hash_tree_workload());
  registry.add(copy_workload());
  registry.add(settle_workload());
}
