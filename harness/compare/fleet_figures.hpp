#pragma once

#include <span>

#include "compare/fleet.hpp"

/// What a GPU shows of itself apart from its cases' times.
namespace gpugauge {

/// Fills in its figures, and adds what its health counters say against it.
void read_figures(FleetDevice& device, const DeviceRecord& record, const Report& report);

/// Holds each device's figures against those of `good`, or without any against the others'.
void judge_figures(std::span<FleetDevice* const> devices, std::span<const FleetDevice* const> good,
                   double threshold);

}  // namespace gpugauge
