#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "present/csv.hpp"
#include "present/tables.hpp"
#include "report/load.hpp"
#include "report/other_tools.hpp"

namespace gpugauge {
namespace {

struct Show {
  std::string file;
  std::optional<std::string> filter;
  std::string format = "table";

  void declare(Flags& flags) {
    flags.option("report", "REPORT", file, "A report; REPORT@DEVICE keeps one device");
    flags.require("report");
    declare_filter(flags, filter);
    flags.choice("--format", {"table", "markdown", "csv", "gbench"}, format,
                 "gbench is Google Benchmark's JSON");
  }

  [[nodiscard]] std::string render(const Report& report) const {
    if (format == "csv") return report_csv(report);
    if (format == "gbench") return gbench_json(report);
    const auto document = document_for(format);
    write_results(*document, report);
    return document->str();
  }

  [[nodiscard]] int run() const {
    fmt::print("{}", render(filtered(load_report(file), filter)));
    return exit_ok;
  }
};

}  // namespace

Command show_command() {
  return {"show",
          "Print a report",
          {"gpugauge show report.json", "gpugauge show report.json@cuda:0 --format markdown",
           "gpugauge show report.json --format csv > report.csv"},
          declare_options<Show>};
}

}  // namespace gpugauge
