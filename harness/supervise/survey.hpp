#pragma once

#include "measure/measurer.hpp"

namespace gpugauge {

/// Every device, GPUs first, and all that is unavailable. Unless `in_process`, a worker asks the
/// drivers, so that one that crashes or hangs costs only its own backend. `device_flags`, the
/// values of --device, spare the drivers that they rule out.
Survey survey_machine(const Catalog& catalog, MeasureOptions options,
                      const std::vector<std::string>& device_flags, bool in_process);

}  // namespace gpugauge
