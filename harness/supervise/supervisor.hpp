#pragma once

#include <string>
#include <vector>

#include "catalog/cases.hpp"
#include "supervise/live_report.hpp"
#include "supervise/runner.hpp"

namespace gpugauge {

/// One version of the user's code, and its report. `run --against` has two, the base second.
struct Side {
  std::vector<SelectedCase> cases;
  MeasureOptions measure;
  LiveReport live;
};

struct RunOptions {
  double timeout_s = 120;
  /// The results of `--tuned-from`.
  std::vector<Result> tuned{};
  /// With two sides, rounds are added, up to this many, for the cases that need them.
  std::size_t max_rounds = 0;
  std::function<bool(const Result& base, const Result& next, double tick_s)> needs_more_rounds{};
};

/// Runs every round that the reports still lack, each in a fresh worker. Two sides take turns,
/// sample by sample. Throws Interrupted, or BadInput when the run cannot go on.
void run_cases(const Catalog& catalog, std::span<Side> sides, const RunOptions& options,
               Progress& progress);

/// Every device, GPUs first, and all that is unavailable. Unless `in_process`, a worker asks the
/// drivers, so that one that crashes or hangs costs only its own backend. `device_flags`, the
/// values of --device, spare the drivers that they rule out.
Survey survey_machine(const Catalog& catalog, MeasureOptions options,
                      const std::vector<std::string>& device_flags, bool in_process);

}  // namespace gpugauge
