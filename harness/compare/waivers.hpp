#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "support/filter.hpp"

namespace gpugauge {

struct GateRules;
struct GateOutcome;

/// Lets some findings of some cases pass. With neither `rules` nor `max_slowdown`, it is for all.
struct Waiver {
  std::string pattern{};
  NameFilter matches{};
  std::vector<std::string> rules{};
  /// These cases' own threshold.
  std::optional<double> max_slowdown{};
  std::string why{};
  /// The last day, as 2027-06-30.
  std::optional<std::string> until{};
  bool expired = false;
};

/// The rules about one case. Those about a whole report cannot be waived.
const std::vector<std::string>& waivable_rules();

/// Marks the findings that are waived, and adds a note for each waiver that has expired or is no
/// longer needed.
void apply_waivers(const Report& report, const Report* baseline, const GateRules& rules,
                   GateOutcome& outcome);

}  // namespace gpugauge
