#pragma once

#include <memory>
#include <string>

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

std::unique_ptr<Device> make_device(int ordinal, const std::string& driver);

}  // namespace gpugauge::cuda
