#pragma once

#include "fft_plan/stage.hpp"

/// The planner's estimates, in instructions a point. They only have to rank schedules, and were
/// fitted on an H100.
namespace gpugauge::fft {

/// A trip through device memory, in the instructions that a GPU could run meanwhile.
inline constexpr double trip_cost = 150;

/// What a schedule adds to that trip.
double cost_of(const Stage& stage, const Schedule& schedule, const Limits& limits);

}  // namespace gpugauge::fft
