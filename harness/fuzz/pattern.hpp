#pragma once

#include <map>
#include <string>

#include "fuzz/sizes.hpp"

namespace gpugauge {

/// What tells the failures from the passes, such as "cols is not a multiple of 4". Empty unless one
/// plain rule fits all of them. `fails` has each problem that was judged.
std::string pattern_of(const std::vector<Axis>& axes, const std::map<Point, bool>& fails);

}  // namespace gpugauge
