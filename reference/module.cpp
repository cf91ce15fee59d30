#include "gpugauge/module.hpp"

#include "workloads.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(julia::workload());
  registry.add(hash_compare::workload());
  registry.add(hash_sort::workload());
  registry.add(hash_tree::workload());
  registry.add(copy::workload());
  registry.add(settle::workload());
  registry.add(gemm::workload());
}
