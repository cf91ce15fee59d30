#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

/// Reports as the command line names them: FILE, or FILE@DEVICE to keep one device or backend.
/// One without a label gets its file's name. Each function throws BadInput.
namespace gpugauge {

Report load_report(const std::string& argument);

/// Also takes Google Benchmark's and NVBench's JSON.
Report load_any_report(const std::string& argument);

/// The report with only the cases that `--filter` matches, if there is one. It must match some.
Report filtered(Report report, const std::optional<std::string>& filter);

/// As `filtered`, but a report with no match is left out, so long as another has one.
std::vector<Report> all_filtered(std::vector<Report> reports,
                                 const std::optional<std::string>& filter);

/// Refuses to write `output` if it is the file that `argument` names.
void require_other_file(const std::string& output, const std::string& argument);

/// Loads the reports that go into the file `output`, once it is known that writing it loses
/// nothing.
std::vector<Report> load_reports_for(const std::string& output,
                                     const std::vector<std::string>& arguments);

}  // namespace gpugauge
