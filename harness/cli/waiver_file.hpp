#pragma once

#include <filesystem>
#include <vector>

#include "compare/waivers.hpp"

namespace gpugauge {

/// For `check --waivers`. Throws BadInput with the place and the cause.
std::vector<Waiver> read_waivers(const std::filesystem::path& file);

}  // namespace gpugauge
