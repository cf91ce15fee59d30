#pragma once

#include <vector>

#include "fft_plan/stage.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// The stages of a transform, in order. Each reads what the one before wrote.
std::vector<Stage> plan_stages(const Transform& transform, const Limits& limits);

}  // namespace gpugauge::fft
