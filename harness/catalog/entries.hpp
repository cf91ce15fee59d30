#pragma once

#include <vector>

#include "catalog/problems.hpp"

namespace gpugauge {

/// The suite's entries, narrowed to the named workloads, with `--set` laid over their values.
std::vector<SuiteEntry> select_entries(const Catalog& catalog, const Selection& selection);

/// The values that `--set` gives the parameters of one workload.
Assignments overrides_for(const Workload& workload, const std::vector<std::string>& sets);

}  // namespace gpugauge
