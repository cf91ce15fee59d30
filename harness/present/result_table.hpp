#pragma once

#include <string>

#include "report/report.hpp"

namespace gpugauge {

class Document;

/// The settings and devices, then the results by problem, then what went wrong, and a count.
void write_results(Document& document, const Report& report);

/// The report for a terminal: grouped by problem, fastest first.
std::string result_table(const Report& report, bool colour);

/// Whether a stream is a terminal, and NO_COLOR is not set.
bool wants_colour(int file_descriptor);

}  // namespace gpugauge
