#pragma once

#include <string>

#include "report/report.hpp"
#include "support/filter.hpp"

namespace gpugauge {

struct Accepted {
  /// What the baseline's file should hold from now on.
  std::string text{};
  std::size_t cases = 0;
  /// Cases that match, and were left out since they failed.
  std::size_t failed = 0;
  /// The baseline's cases that match, and that the report lacks although it ran on their device.
  std::vector<std::string> dropped{};
};

/// The baseline with the report's matching cases in place of its own. All else in it stays, even
/// keys that this version does not know. Throws BadInput if no case matches, or if the cases were
/// measured in a way that the baseline would misdescribe.
Accepted accept_cases(const Report& report, const std::string& baseline_file,
                      const NameFilter& matches);

}  // namespace gpugauge
