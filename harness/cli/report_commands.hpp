#pragma once

#include <memory>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "present/document.hpp"
#include "report/report.hpp"

/// The commands that read reports, and what they share.
namespace gpugauge {

Command show_command();
Command diff_command();
Command check_command();
Command html_command();
Command merge_command();
Command outliers_command();

/// `Command::declare` for a struct of options that has `void declare(Flags&)` and `int run()`.
template <class Options>
Action declare_options(Flags& flags) {
  const auto options = std::make_shared<Options>();
  options->declare(flags);
  return [options] { return options->run(); };
}

/// For `--format table` or `markdown`, to be printed on standard output.
std::unique_ptr<Document> document_for(const std::string& format);

/// A flag's value as a finite number from `least`, followed by `unit`. Throws BadInput.
double parse_number(const std::string& flag, const std::string& text, double least,
                    const std::string& unit = "");

/// "5%" is 0.05. A bare number is refused, since 0.05 could mean either.
double parse_percentage(const std::string& flag, const std::string& text);

/// Loads the reports that go into the file `out`, once it is known that writing it loses nothing.
std::vector<Report> load_reports_for(const std::string& out,
                                     const std::vector<std::string>& arguments);

}  // namespace gpugauge
