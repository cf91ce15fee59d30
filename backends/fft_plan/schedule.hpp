#pragma once

#include <vector>

#include "fft_plan/stage.hpp"

namespace gpugauge::fft {

/// The ways in which one block could do the stage's lines, cheapest first. It is empty if they are
/// too long for a block.
std::vector<Schedule> schedules_for(const Stage& stage, const Limits& limits);

}  // namespace gpugauge::fft
