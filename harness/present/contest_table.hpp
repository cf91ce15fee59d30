#pragma once

#include <vector>

#include "compare/contest.hpp"
#include "present/document.hpp"

namespace gpugauge {

/// For each device: all times side by side, then the record against each rival, then the caveats.
void write_contests(Document& document, const Report& report, const std::vector<Contest>& contests);

}  // namespace gpugauge
