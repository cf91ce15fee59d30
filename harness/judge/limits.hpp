#pragma once

#include <optional>

#include "gpugauge/problem.hpp"

namespace gpugauge {

/// A workload's verdict, with a fault wherever an error is over its limit. `limit` is that of
/// `run --limit`, which a plug-in's check need not have looked at.
Verdict within_limits(Verdict verdict, std::optional<double> limit);

}  // namespace gpugauge
