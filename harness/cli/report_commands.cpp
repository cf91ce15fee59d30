#include "cli/report_commands.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <cmath>

#include "present/result_table.hpp"
#include "report/load.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {

std::vector<Command> report_commands() {
  return {show_command(), diff_command(),  check_command(),
          html_command(), merge_command(), outliers_command()};
}

std::unique_ptr<Document> document_for(const std::string& format) {
  return format == "markdown" ? markdown_document()
                              : terminal_document(wants_colour(STDOUT_FILENO));
}

double parse_number(const std::string& flag, const std::string& text, double least,
                    const std::string& unit) {
  const std::string trimmed = split(text, '\0').front();
  double value = 0;
  const auto [end, error] = std::from_chars(trimmed.data(), trimmed.data() + trimmed.size(), value);
  if (error != std::errc() || split(end, '\0').front() != unit || !std::isfinite(value) ||
      value < least) {
    throw BadInput(fmt::format("{}: expected a number from {}{}, such as {}; found '{}'", flag,
                               least, unit.empty() ? "" : " followed by " + unit,
                               unit.empty() ? "1.25" : "2.5" + unit, text));
  }
  return value;
}

double parse_percentage(const std::string& flag, const std::string& text) {
  return parse_number(flag, text, 0, "%") / 100;
}

std::vector<Report> load_reports_for(const std::string& out,
                                     const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) require_other_file(out, argument);
  require_writable(out);
  std::vector<Report> reports;
  reports.reserve(arguments.size());
  for (const std::string& argument : arguments) reports.push_back(load_report(argument));
  return reports;
}

}  // namespace gpugauge
