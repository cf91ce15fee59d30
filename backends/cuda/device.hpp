#pragma once

#include <memory>
#include <string>

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

std::unique_ptr<Device> make_device(int ordinal, const std::string& driver,
                                    const std::string& kernel_code);

/// Whether the driver finds code for the device in this build. Asking opens a context on it.
bool has_kernels_for(int ordinal);

}  // namespace gpugauge::cuda
