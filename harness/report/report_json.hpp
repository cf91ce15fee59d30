#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "report/report.hpp"

namespace gpugauge {

class JsonNode;

inline constexpr std::string_view report_format = "gpugauge-report";
inline constexpr std::uint64_t report_version = 1;

/// One result as one line of JSON, without a line end.
std::string result_json(const Result& result);

/// The report's text, with `result_lines` in place of `report.results`. A run keeps the lines, so
/// that saving again only joins them.
std::string report_json(const Report& report, std::span<const std::string> result_lines);
std::string report_json(const Report& report);

/// {"devices": [...], "unavailable": [...]}, as they are in a report.
std::string survey_json(const Survey& survey);

/// The text as a report would keep it: a byte that is not UTF-8 becomes U+FFFD.
std::string as_utf8(const std::string& text);

/// Each throws BadInput with the place and the cause.
Result parse_result(std::string_view json);
Report parse_report(std::string_view json);
Report read_report(const std::filesystem::path& file);
Report report_from(const JsonNode& root);
Params params_from(const JsonNode& node);
Accuracy accuracy_from(const JsonNode& node);
Work work_from(const JsonNode& node);
std::vector<Warning> warnings_of(const JsonNode& node);
Case case_from(const JsonNode& node);
DeviceRecord device_from(const JsonNode& node);
Settings settings_from(const JsonNode& node);
Survey parse_survey(std::string_view json);

}  // namespace gpugauge
