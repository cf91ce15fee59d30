#pragma once

#include <string>

#include "report/json_input.hpp"
#include "report/report.hpp"

/// Other tools' JSON. A file of theirs is one process, so each case gets one round.
namespace gpugauge {

Report report_from_gbench(const JsonNode& root);
Report report_from_nvbench(const JsonNode& root);

/// Google Benchmark's JSON, in which a repetition is a round's median.
std::string gbench_json(const Report& report);

}  // namespace gpugauge
