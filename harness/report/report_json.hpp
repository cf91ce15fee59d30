#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "report/report.hpp"

namespace gpugauge {

/// One result as one line of JSON, without a line end.
std::string result_json(const Result& result);

/// The report's text, with `result_lines` in place of `report.results`. A run keeps the lines, so
/// that saving again only joins them.
std::string report_json(const Report& report, std::span<const std::string> result_lines);
std::string report_json(const Report& report);

/// Each throws BadInput with the place and the cause.
Result parse_result(std::string_view json);
Report parse_report(std::string_view json);
Report read_report(const std::filesystem::path& file);

}  // namespace gpugauge
