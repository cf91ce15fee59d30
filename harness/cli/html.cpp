#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "compare/columns.hpp"
#include "present/page.hpp"
#include "report/load.hpp"
#include "support/files.hpp"

namespace gpugauge {
namespace {

struct Html {
  std::vector<std::string> files;
  std::string out;
  bool history = false;
  std::optional<std::string> filter;

  void declare(Flags& flags) {
    flags.option("reports", "REPORT", files,
                 "Those of one card are joined, and the other cards are compared with the first");
    flags.option("--out", "FILE", out, "The page to write");
    flags.flag("--history", history,
               "Draw each case over the commits; a REPORT may then be a folder of them");
    declare_filter(flags, filter);
    flags.require("reports");
    flags.require("--out");
  }

  [[nodiscard]] int write_history_page() const {
    const History read = read_history(files, filter);
    for (const Moment& moment : read.moments) require_other_file(out, moment.file);
    replace_file(out, history_page(read));
    tell("Wrote " + out + ".");
    return exit_ok;
  }

  [[nodiscard]] int run() const {
    if (history) return write_history_page();
    const std::vector<Report> reports = all_filtered(load_reports_for(out, files), filter);
    const Pictures pictures = find_pictures(reports);
    for (const std::string& omission : pictures.omissions) tell("gpugauge: " + omission);
    replace_file(out, report_page(join_columns(reports), pictures.found));
    tell("Wrote " + out + ".");
    return exit_ok;
  }
};

}  // namespace

Command html_command() {
  return {"html",
          "Write reports as one web page that works offline",
          {"gpugauge html report.json --out report.html",
           "gpugauge html h100.json h200.json --out both.html",
           "gpugauge html --history reports/ --out history.html"},
          declare_options<Html>};
}

}  // namespace gpugauge
