#pragma once

#include "present/document.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// The settings and devices, then the results by problem, then what went wrong, and a count.
void write_results(Document& document, const Report& report);

}  // namespace gpugauge
