#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "present/csv.hpp"
#include "present/findings_json.hpp"
#include "present/tables.hpp"
#include "report/load.hpp"

namespace gpugauge {
namespace {

struct Outliers {
  std::vector<std::string> files;
  std::string threshold = "5%";
  std::optional<std::string> baseline;
  std::string format = "table";

  void declare(Flags& flags) {
    flags.option("reports", "REPORT", files, "The reports of one suite from many nodes");
    flags.require("reports");
    flags.option("--threshold", "PERCENT", threshold, "The least slowdown that counts");
    flags.option("--baseline", "REPORT", baseline,
                 "A good machine, to hold all the others against");
    flags.choice("--format", {"table", "markdown", "csv", "json"}, format, "How to print it");
  }

  [[nodiscard]] std::string render(const FleetVerdict& verdict) const {
    if (format == "csv") return outliers_csv(verdict);
    if (format == "json") return outliers_json(verdict);
    const auto document = document_for(format);
    write_outliers(*document, verdict);
    return document->str();
  }

  [[nodiscard]] int run() const {
    const double least_slowdown = parse_percentage("--threshold", threshold);
    Fleet fleet;
    if (baseline) fleet.set_baseline(load_report(*baseline));
    for (const std::string& file : files) fleet.add(load_report(file));
    const FleetVerdict verdict = fleet.judge(least_slowdown);
    const bool compared = std::any_of(verdict.groups.begin(), verdict.groups.end(),
                                      [](const FleetGroup& it) { return it.shared_cases != 0; });
    if (!compared && verdict.outliers.empty()) {
      throw BadInput("nothing to compare: no two devices of one model passed the same case");
    }
    fmt::print("{}", render(verdict));
    return verdict.outliers.empty() ? exit_ok : exit_finding;
  }
};

}  // namespace

Command outliers_command() {
  return {"outliers",
          "Name the devices of a fleet that are wrong, slow, unhealthy or missing",
          {"gpugauge outliers reports/*.json"},
          declare_options<Outliers>};
}

}  // namespace gpugauge
