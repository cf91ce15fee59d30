#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "compare/waivers.hpp"
#include "report/report.hpp"

namespace gpugauge {

struct GateRules {
  /// BACKEND or BACKEND/IMPL, where the backend may be "gpu": each must have a passing case.
  std::vector<std::string> required{};
  double max_error_growth = usual_error_growth;
  /// 0.05 is 5%. Without it, time is not gated.
  std::optional<double> max_slowdown{};
  bool strict = false;
  std::vector<Waiver> waivers{};
  /// The reports were narrowed, so a waiver that matches no case may still be needed.
  bool filtered = false;
  /// What `max_slowdown` judges. A case that has no such figure in the baseline is judged by time.
  Metric metric = Metric::time;
};

/// The base of `run --against` could not run a case, so the gate could not do its job.
inline constexpr std::string_view base_rule = "base";

/// A doubt is named, and does not fail.
enum class Weight { fails, waived, doubt };

struct Finding {
  std::string rule{};
  /// The case, which is the baseline's if the report lacks it. Null for the report as a whole.
  const Result* result = nullptr;
  std::string detail{};
  Weight weight = Weight::fails;
  /// Set where the times are what is wrong.
  std::optional<ComparedCase> times{};
  /// The waiver's reason.
  std::string why{};
};

/// It points into the reports.
struct GateOutcome {
  std::vector<Finding> findings{};
  std::vector<std::string> notes{};
  /// The count of each verdict, as a sentence. Empty unless time is gated.
  std::string time_summary{};
  std::size_t passed = 0;
  /// The cases that passed in both reports.
  std::size_t held_to_baseline = 0;
  /// Those that the baseline lacks.
  std::size_t new_cases = 0;

  [[nodiscard]] std::size_t count(Weight weight) const;
};

/// Why a case is not to be trusted although it is marked as a pass. Empty if it is within limits.
std::string over_limit(const Result& result);

/// `baseline` may be null. Throws BadInput where a gate that was asked for has nothing to judge.
GateOutcome apply_gate(const Report& report, const Report* baseline, const GateRules& rules);

}  // namespace gpugauge
