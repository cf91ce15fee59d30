#pragma once

#include "catalog/cases.hpp"
#include "measure/measurer.hpp"

namespace gpugauge {

/// Every device, GPUs first, and all that is unavailable. Unless `in_process`, a worker asks the
/// drivers, so that one that crashes or hangs costs only its own backend.
Survey survey_machine(const Catalog& catalog, const MeasureOptions& options, bool in_process);

}  // namespace gpugauge
