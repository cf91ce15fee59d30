#pragma once

#include <string>

#include "fft_plan/specialisation.hpp"

namespace gpugauge::opencl {

/// A whole program, whose kernel is `stage`. `has_accurate_native_log2` is true of few devices.
std::string stockham_source(const fft::Specialisation& specialisation,
                            bool has_accurate_native_log2);

}  // namespace gpugauge::opencl
