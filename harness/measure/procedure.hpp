#pragma once

#include <string>

#include "gpugauge/module.hpp"
#include "measure/bench.hpp"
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
  /// With its ceilings.
  DeviceRecord device{};
  bool writes_artifacts = false;
};

/// One case in one round: set up, verify, time, verify. Fills in `result`, whose `params` it reads.
/// What the implementation or the device throws passes through.
void measure_case(Bench& bench, const Implementation& implementation, const MeasureOptions& options,
                  const Procedure& procedure, Result& result);

Ceilings measure_ceilings(Device& device);

/// Makes `worst` the worse of the two, field by field. NaN is worse than any number.
void keep_worst(std::optional<Accuracy>& worst, const std::optional<Accuracy>& other);

}  // namespace gpugauge
