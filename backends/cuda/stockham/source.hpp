#pragma once

#include <string>
#include <vector>

#include "fft_plan/launches.hpp"
#include "fft_plan/specialisation.hpp"

namespace gpugauge::cuda {

/// The constants of a launch, followed by an include of its kernel, which is named `stockham`.
std::string stockham_source(const fft::Launch& launch,
                            const std::vector<fft::Specialisation>& stages);

}  // namespace gpugauge::cuda
