#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "present/gate_output.hpp"
#include "report/load.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

struct Check {
  std::string file;
  std::optional<std::string> baseline_file;
  std::optional<std::string> max_error_growth;
  std::optional<std::string> max_slowdown;
  std::vector<std::string> required;
  std::optional<std::string> junit;

  void declare(Flags& flags) {
    flags.option("report", "REPORT", file,
                 "A report, or Google Benchmark's or NVBench's JSON; FILE@DEVICE keeps one device");
    flags.require("report");
    flags.option("--baseline", "BASE", baseline_file,
                 "Also fail on a case that passed there and is lost, or whose error grew");
    flags.option("--max-error-growth", "FACTOR", max_error_growth,
                 "How much an error may grow over the baseline's; default 1.25");
    flags.option("--max-slowdown", "PERCENT", max_slowdown,
                 "Also fail on a case that is slower than in the baseline by more than this");
    flags.option("--require", "BACKEND[/IMPL]", required,
                 "Fail unless it has a passing case; repeatable");
    flags.option("--junit", "FILE", junit, "Write the outcome as JUnit XML");
  }

  [[nodiscard]] GateRules rules() const {
    if (!baseline_file && (max_slowdown || max_error_growth)) {
      throw BadInput(fmt::format("{} needs a --baseline to compare with",
                                 max_slowdown ? "--max-slowdown" : "--max-error-growth"));
    }
    GateRules parsed;
    if (max_slowdown) parsed.max_slowdown = parse_percentage("--max-slowdown", *max_slowdown);
    if (max_error_growth) {
      parsed.max_error_growth = parse_number("--max-error-growth", *max_error_growth, 1);
    }
    for (const std::string& list : required) {
      for (std::string& wanted : split(list, ',')) {
        if (wanted.empty()) throw BadInput("--require: expected BACKEND or BACKEND/IMPL");
        parsed.required.push_back(std::move(wanted));
      }
    }
    return parsed;
  }

  [[nodiscard]] int run() const {
    const GateRules parsed = rules();
    if (junit) {
      require_other_file(*junit, file);
      if (baseline_file) require_other_file(*junit, *baseline_file);
      require_writable(*junit);
    }
    const Report report = load_any_report(file);
    const Report baseline = baseline_file ? load_any_report(*baseline_file) : Report();
    const GateOutcome outcome = apply_gate(report, baseline_file ? &baseline : nullptr, parsed);

    if (junit) replace_file(*junit, junit_xml(report, outcome));
    const auto document = terminal_document();
    write_gate(*document, report, outcome);
    fmt::print("{}", document->str());
    return outcome.findings.empty() ? exit_ok : exit_finding;
  }
};

}  // namespace

Command check_command() {
  return {
      "check",
      "Gate CI on a report: exit 1 if a case failed, was lost, or got worse",
      {"gpugauge check report.json --baseline baseline.json --require cuda",
       "gpugauge check report.json --baseline baseline.json --max-slowdown 5% --junit gate.xml"},
      declare_options<Check>};
}

}  // namespace gpugauge
