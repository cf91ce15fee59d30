#pragma once

#include <string>

#include "report/report.hpp"

namespace gpugauge {

/// The report for a terminal: grouped by problem, fastest first.
std::string result_table(const Report& report, bool colour);

/// Whether a stream is a terminal, and NO_COLOR is not set.
bool wants_colour(int file_descriptor);

}  // namespace gpugauge
