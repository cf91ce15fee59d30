#pragma once

#include <optional>

#include "measure/card.hpp"
#include "measure/verifier.hpp"

namespace gpugauge {

/// Calls the work back to back, checks what that left, and adds `energy_j`, `power_w` and
/// `sustained_s` to the result's metrics. Where that cannot be done, its message says why.
void measure_energy(Device& device, const std::optional<Card>& card, const Ceilings& ceilings,
                    const BoundWork& work, Verifier& verifier, Result& result);

}  // namespace gpugauge
