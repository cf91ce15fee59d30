#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

struct GateRules {
  /// BACKEND or BACKEND/IMPL: each must have a passing case.
  std::vector<std::string> required{};
  double max_error_growth = 1.25;
  /// 0.05 is 5%. Without it, time is not gated.
  std::optional<double> max_slowdown{};
};

struct Finding {
  std::string rule{};
  /// The case, which is the baseline's if the report lacks it. Null for the report as a whole.
  const Result* result = nullptr;
  std::string detail{};
};

/// It points into the reports.
struct GateOutcome {
  std::vector<Finding> findings{};
  std::vector<std::string> notes{};
  std::size_t passed = 0;
  /// The cases that passed in both reports.
  std::size_t held_to_baseline = 0;
};

/// `baseline` may be null. Throws BadInput where a gate that was asked for has nothing to judge.
GateOutcome apply_gate(const Report& report, const Report* baseline, const GateRules& rules);

}  // namespace gpugauge
