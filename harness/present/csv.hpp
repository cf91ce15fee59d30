#pragma once

#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "compare/fleet.hpp"

/// One row a case. Times are seconds, and no text can be taken for a formula.
namespace gpugauge {

std::string report_csv(const Report& report);
std::string diff_csv(const std::vector<Comparison>& comparisons);
std::string outliers_csv(const FleetVerdict& fleet);

}  // namespace gpugauge
