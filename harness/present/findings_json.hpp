#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "compare/comparison.hpp"
#include "compare/fleet.hpp"
#include "compare/standings.hpp"

namespace gpugauge {

/// One entry of a diff's `comparisons`.
nlohmann::ordered_json comparison_json(const Comparison& comparison);

/// The comparisons share a base and options, and there is at least one.
std::string diff_json(const std::vector<Comparison>& comparisons, const Standings& standings);

std::string outliers_json(const FleetVerdict& fleet);

}  // namespace gpugauge
