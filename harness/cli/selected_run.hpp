#pragma once

#include <memory>

#include "cli/run_flags.hpp"

namespace gpugauge {

/// What the flags of `run` or `fuzz` select on this machine, with the user's code loaded. The
/// constructor throws BadInput.
struct SelectedRun {
  SelectedRun(const RunFlags& flags, const Tool& tool);
  SelectedRun(const SelectedRun&) = delete;
  SelectedRun& operator=(const SelectedRun&) = delete;
  ~SelectedRun() = default;

  Selection selection;
  std::unique_ptr<Processes> processes;
  Catalog catalog;
  SelectedProblems problems;
  DeviceFinder finder;
  Survey survey;
  std::vector<SelectedCase> cases;
  /// The report, without results.
  Report header;
};

/// Says where the report is, and where an older one was kept.
void tell_where(const LiveReport& live, const std::string& title);

}  // namespace gpugauge
