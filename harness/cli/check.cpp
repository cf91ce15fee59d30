#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "cli/waiver_file.hpp"
#include "compare/accept.hpp"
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
  std::string metric = "time";
  std::vector<std::string> required;
  bool strict = false;
  std::optional<std::string> waiver_file;
  std::optional<std::string> filter;
  std::optional<std::string> accept;
  std::string format = "table";
  std::optional<std::string> junit;

  void declare(Flags& flags) {
    flags.option("report", "REPORT", file,
                 "A report, or Google Benchmark's or NVBench's JSON; FILE@DEVICE keeps one device");
    flags.require("report");
    flags.option("--baseline", "BASE", baseline_file,
                 "Also fail on a case that passed there and is lost, or whose error grew");
    flags.option(
        "--max-error-growth", "FACTOR", max_error_growth,
        "An error may reach FACTOR times the baseline's, by default 1.25. On another device or "
        "driver it may be a sixteenth of the baseline's limit more");
    flags.option("--max-slowdown", "PERCENT", max_slowdown,
                 "Also fail on a case that is slower than in the baseline by more than this");
    flags.choice("--metric", {"time", "loop"}, metric,
                 "What --max-slowdown judges: kernel time, or the time a call in a plain loop");
    flags.option("--require", "BACKEND[/IMPL]", required,
                 "Fail unless it has a passing case; gpu stands for any GPU; repeatable");
    flags.flag("--strict", strict,
               "Also fail on unclear and flagged cases, on new cases that did not run, and on "
               "error growth without the sixteenth of the limit");
    flags.option("--waivers", "FILE", waiver_file, "Findings to show without failing, and why");
    declare_filter(flags, filter);
    flags.option("--accept", "REGEX", accept,
                 "First make the baseline's matching cases those of the report");
    flags.choice("--format", {"table", "markdown", "json"}, format,
                 "How to print it; markdown is a short comment for a pull request");
    flags.option("--junit", "FILE", junit, "Write the outcome as JUnit XML");
  }

  [[nodiscard]] GateRules rules() const {
    for (const auto& [flag, value] :
         {std::pair("--max-slowdown", &max_slowdown),
          std::pair("--max-error-growth", &max_error_growth), std::pair("--accept", &accept)}) {
      if (*value && !baseline_file) {
        throw BadInput(fmt::format("{} needs a --baseline to compare with", flag));
      }
    }
    GateRules parsed{
        .strict = strict, .filtered = filter.has_value(), .metric = metric_called(metric)};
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
    if (waiver_file) parsed.waivers = read_waivers(*waiver_file);
    return parsed;
  }

  void accept_into(const std::string& baseline, const Report& report,
                   const std::string& pattern) const {
    const NameFilter matches = [wanted = name_filter(pattern),
                                kept = name_filter(filter.value_or(""))](const std::string& name) {
      return wanted(name) && kept(name);
    };
    const Accepted accepted =
        with_context("--accept", [&] { return accept_cases(report, baseline, matches); });
    if (accepted.cases + accepted.dropped.size() != 0) replace_file(baseline, accepted.text);
    tell(fmt::format("Accepted {} into {}.", counted(accepted.cases, "case"), baseline));
    for (const std::string& name : accepted.dropped) tell("Dropped " + name + ", which is gone.");
    if (accepted.failed == 0) return;
    tell(fmt::format("Left out {} that failed. To let a failure pass, use --waivers.",
                     counted(accepted.failed, "case")));
  }

  [[nodiscard]] std::string render(const Report& report, const GateOutcome& outcome) const {
    if (format == "json") return gate_json(outcome);
    const auto document = document_for(format);
    (format == "markdown" ? write_gate_summary : write_gate)(*document, report, outcome);
    return document->str();
  }

  [[nodiscard]] int run() const {
    const GateRules parsed = rules();
    if (junit) {
      for (const auto& input : {std::optional(file), baseline_file, waiver_file}) {
        if (input) require_other_file(*junit, *input);
      }
      require_writable(*junit);
    }
    const Report report = filtered(load_any_report(file), filter);
    if (accept && baseline_file) {
      require_other_file(*baseline_file, file);
      accept_into(*baseline_file, report, *accept);
    }
    const Report baseline =
        baseline_file ? filtered(load_any_report(*baseline_file), filter) : Report();
    const GateOutcome outcome = apply_gate(report, baseline_file ? &baseline : nullptr, parsed);

    if (junit) replace_file(*junit, junit_xml(report, outcome));
    fmt::print("{}", render(report, outcome));
    for (const Finding& finding : outcome.findings) {
      if (finding.rule == base_rule && finding.weight == Weight::fails) return exit_unable;
    }
    return outcome.count(Weight::fails) == 0 ? exit_ok : exit_finding;
  }
};

}  // namespace

Command check_command() {
  return {"check",
          "Gate CI on a report: exit 1 if a case failed, was lost, or got worse",
          {"gpugauge check report.json --baseline baseline.json --require gpu",
           "gpugauge check new.json --baseline new.base.json --max-slowdown 5% --junit gate.xml",
           "gpugauge check report.json --baseline baseline.json --accept '^softmax/'"},
          declare_options<Check>};
}

}  // namespace gpugauge
