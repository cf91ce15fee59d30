#pragma once

#include "common/fft_binding.hpp"
#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

/// An `fft` implementation whose `power` is its `r2c`, followed by a decibel kernel.
Implementation fft_implementation(std::string name, std::string summary, fft::Binder<Device> plan);

}  // namespace gpugauge::cuda
