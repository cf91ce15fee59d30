#pragma once

#include <string>
#include <vector>

#include "compare/gate.hpp"

namespace gpugauge {

/// The findings of the rules `limit` and `max-error-growth`, for a case that has errors in both.
std::vector<Finding> accuracy_findings(const ComparedCase& row, const Report& baseline,
                                       const Report& report, const GateRules& rules);

}  // namespace gpugauge
