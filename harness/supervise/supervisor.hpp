#pragma once

#include <string>
#include <vector>

#include "catalog/cases.hpp"
#include "measure/measurer.hpp"
#include "supervise/live_report.hpp"

namespace gpugauge {

struct RunOptions {
  MeasureOptions measure{};
  double timeout_s = 120;
};

/// How a run tells the user where it is.
class Progress {
 public:
  virtual ~Progress() = default;
  virtual void round_started(std::size_t round, std::size_t rounds, std::size_t case_count) = 0;
  virtual void case_started(std::size_t cases_done, const Case& each) = 0;
  virtual void note(const std::string& text) = 0;
};

/// Runs every round that the live still lacks, each in a fresh worker, and replaces a worker
/// after any failure. Throws Interrupted, or BadInput when the report cannot be saved.
void run_cases(const Catalog& catalog, const std::vector<SelectedCase>& cases,
               const RunOptions& options, LiveReport& live, Progress& progress);

/// Every device, GPUs first, and all that is unavailable. Unless `in_process`, a worker asks the
/// drivers, so that one that crashes or hangs costs only its own backend. `device_flags`, the
/// values of --device, spare the drivers that they rule out.
Survey survey_machine(const Catalog& catalog, MeasureOptions options,
                      const std::vector<std::string>& device_flags, bool in_process);

}  // namespace gpugauge
