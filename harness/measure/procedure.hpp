#pragma once

#include <string>

#include "gpugauge/module.hpp"
#include "measure/bench.hpp"
#include "report/report.hpp"

namespace gpugauge {

struct Procedure {
  bool timed = true;
  Cache cache = Cache::cold;
  Ceilings ceilings{};
  /// The start of the artifacts' paths, or empty for none.
  std::string artifact_stem{};
};

/// One case in one round: set up, verify, time, verify. Fills in `result`, whose `params` it reads.
/// What the implementation or the device throws passes through.
void measure_case(Bench& bench, const Implementation& implementation, const Procedure& procedure,
                  Result& result);

Ceilings measure_ceilings(Device& device);

/// Makes `worst` the worse of the two, field by field. NaN is worse than any number.
void keep_worst(std::optional<Accuracy>& worst, const std::optional<Accuracy>& other);

}  // namespace gpugauge
