#pragma once

#include <memory>

#include "gpugauge/problem.hpp"

/// For the workloads whose output must match the reference bit for bit.
namespace gpugauge::reference {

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

}  // namespace gpugauge::reference

namespace gpugauge::julia {
Workload workload();
}
namespace gpugauge::hash_compare {
Workload workload();
}
namespace gpugauge::hash_sort {
Workload workload();
}
namespace gpugauge::hash_tree {
Workload workload();
}
namespace gpugauge::copy {
Workload workload();
}
namespace gpugauge::gemm {
Workload workload();
}
namespace gpugauge::settle {
Workload workload();
}
