#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/json_input.hpp"
#include "report/report.hpp"

/// Other tools' JSON. A file of theirs is one process, so each case gets one round.
namespace gpugauge {

/// Google Benchmark writes a counter that is not finite as a bare word, which JSON does not allow.
/// Gives the text with null in their place, or nothing if it has none.
std::optional<std::string> without_bare_words(std::string_view text);

/// `spread` is the samples' standard deviation over the time, where the file has one.
TimeFigure time_figure(std::string name, double time_s, std::optional<double> spread);

/// Nothing if there is no figure.
std::optional<Timing> timing_of_figures(std::vector<TimeFigure> figures);

/// The label that marks a row of Google Benchmark's as checked by gpugauge, and names its device.
std::string gbench_label(const DeviceRecord& device);

Report report_from_gbench(const JsonNode& root);
Report report_from_nvbench(const JsonNode& root);

/// Google Benchmark's JSON, in which a repetition is a round's median.
std::string gbench_json(const Report& report);

}  // namespace gpugauge
