#pragma once

#include <memory>

#include "gpugauge/problem.hpp"

/// The workloads whose output must match the reference bit for bit.
namespace gpugauge::exact {

Workload julia_workload();
Workload hash_compare_workload();
Workload hash_sort_workload();
Workload hash_tree_workload();
Workload copy_workload();
Workload settle_workload();

template <class ConcreteProblem>
std::unique_ptr<Problem> make_problem(const ProblemSpec& spec) {
  return std::make_unique<ConcreteProblem>(spec);
}

/// One verdict for two outputs: the mismatches add up, and the first fault is named.
inline Verdict both(Verdict first, const Verdict& second) {
  first.accuracy.error += second.accuracy.error;
  if (first.fault.empty()) first.fault = second.fault;
  return first;
}

}  // namespace gpugauge::exact
