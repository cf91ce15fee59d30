#pragma once

#include <string>

#include "gpugauge/module.hpp"
#include "measure/bench.hpp"
#include "measure/sampling.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// What stays the same for all cases of a run.
struct MeasureOptions {
  std::vector<std::string> plugins{};
  /// The backends that a worker will be asked about.
  std::vector<std::string> backends{};
  std::string input{};
  /// Empty for none.
  std::string artifact_folder{};
  Settings settings{};
};

/// What differs from one round of a case to another.
struct Procedure {
  bool timed = true;
  /// With its ceilings, and any doubt about its clock.
  DeviceRecord device{};
  bool writes_artifacts = false;
  bool tries_second_input = true;
};

/// One case in one round, as docs/method.md describes it. `second` is the problem on another input,
/// or null. It fills in `result`, and throws WrongOutput or whatever the implementation throws.
void measure_case(Bench& bench, const ProblemData* second, const Implementation& implementation,
                  const MeasureOptions& options, const Procedure& procedure, Result& result);

/// Fills in the record's ceilings and warnings.
void measure_ceilings(Device& device, DeviceRecord& record);

}  // namespace gpugauge
