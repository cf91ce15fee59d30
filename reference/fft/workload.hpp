#pragma once

#include "gpugauge/problem.hpp"

namespace gpugauge::fft {

[[nodiscard]] Workload workload();

}  // namespace gpugauge::fft
