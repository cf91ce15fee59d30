#pragma once

#include "compare/fleet.hpp"
#include "present/document.hpp"

namespace gpugauge {

/// The groups, then each outlier with the worst of the cases that show it.
void write_outliers(Document& document, const FleetVerdict& fleet);

}  // namespace gpugauge
