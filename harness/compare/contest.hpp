#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "support/filter.hpp"

/// One implementation against its rivals on the same device. It all points into the report.
namespace gpugauge {

/// Each pair's `base` is the rival's result, and its `next` the implementation's own.
struct Record {
  /// Empty for the fastest rival on each problem.
  std::string rival{};
  /// One for each problem that both have a time for.
  std::vector<ComparedCase> pairs{};
};

/// The rival's time over the implementation's.
double speed_up(const ComparedCase& pair);

struct ContestRow {
  const Result* own = nullptr;
  /// In the order of `Contest::rivals`; null where the rival has no such case.
  std::vector<const Result*> rivals{};
  std::optional<ComparedCase> against_fastest{};
};

struct Contest {
  std::string device{};
  std::vector<Record> rivals{};
  Record fastest{};
  std::vector<ContestRow> rows{};
};

/// One for each device on which `impl` and a rival have a time for the same problem. Throws
/// BadInput if there is none. `impl`'s own case stays wherever the filter keeps any.
std::vector<Contest> hold_contests(const Report& report, const std::string& impl,
                                   const NameFilter& filter, double threshold);

}  // namespace gpugauge
