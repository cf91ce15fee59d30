#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

struct Merged {
  Report report{};
  /// Why the report is incomplete, if it is.
  std::vector<std::string> gaps{};
};

/// Joins the shards of one run, or whole runs of different cases. Throws BadInput if the parts
/// overlap, or differ in settings, build or GPU model.
Merged merge_reports(std::vector<Report> parts);

}  // namespace gpugauge
