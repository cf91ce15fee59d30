#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

/// Where a call's time goes, in words.
namespace gpugauge {

/// A line for each kernel, the slowest first. Launches of one kernel in one shape share a line.
std::vector<std::string> kernel_lines(const Result& result);

/// One sentence on what bounds the call. Empty unless that is the host, or its kernels are known.
std::string bound_text(const Report& report, const Result& result);

}  // namespace gpugauge
