#include "compare/merge.hpp"

#include <fmt/core.h>

#include "cli/commands.hpp"
#include "report/json_input.hpp"
#include "report/load.hpp"
#include "report/report_json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

struct Merge {
  std::vector<std::string> files;
  std::string out;

  void declare(Flags& flags) {
    flags.option("reports", "REPORT", files, "The shards of one run, in any order");
    flags.option("--out", "FILE", out, "The report to write");
    flags.require("reports");
    flags.require("--out");
  }

  [[nodiscard]] int run() const {
    const Merged merged = merge_reports(load_reports_for(out, files));
    const std::string json = report_json(merged.report);
    if (json.size() > json_limit_bytes) {
      throw BadInput(fmt::format("the merged report would be over the limit of {} MiB for reading",
                                 json_limit_bytes >> 20U));
    }
    replace_file(out, json);
    tell(fmt::format("Wrote {} to {}.", counted(merged.report.results.size(), "case"), out));
    for (const std::string& gap : merged.gaps) tell("It is marked incomplete: " + gap + ".");
    return exit_ok;
  }
};

}  // namespace

Command merge_command() {
  return {"merge",
          "Join the shards of a run into one report",
          {"gpugauge merge shards/*.json --out sweep.json"},
          declare_options<Merge>};
}

}  // namespace gpugauge
