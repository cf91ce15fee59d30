#pragma once

#include <optional>
#include <vector>

#include "measure/sampling.hpp"
#include "report/report.hpp"

/// Reasons to doubt a time. docs/method.md gives the rules.
namespace gpugauge {

/// Holds device time against the host's clock. Where the device's timestamps are zero or reversed,
/// it puts the host's times in their place.
std::optional<Warning> reconcile_clocks(std::vector<Sample>& samples, const DeviceInfo& device);

std::optional<Warning> check_ceilings(double time_s, const Work& work, const Ceilings& ceilings,
                                      const DeviceInfo& device);

std::optional<Warning> check_clock_rate(const std::vector<Sample>& samples, const WarmUp& warm,
                                        const DeviceInfo& device);

}  // namespace gpugauge
