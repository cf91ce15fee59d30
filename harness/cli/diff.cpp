#include <fmt/core.h>

#include <future>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "compare/columns.hpp"
#include "present/answer.hpp"
#include "present/csv.hpp"
#include "present/findings_json.hpp"
#include "present/tables.hpp"
#include "report/load.hpp"

namespace gpugauge {
namespace {

void require_pairs(const Comparison& comparison) {
  if (comparison.matched() != 0) return;
  const bool best_would_pair =
      compare_reports(*comparison.base, *comparison.next, {.best = true}).matched() != 0;
  throw BadInput(
      fmt::format("nothing to compare: {} and {} have no {} in common{}", comparison.base->source,
                  comparison.next->source, comparison.options.best ? "problem" : "case",
                  best_would_pair ? "; --best pairs their problems, whatever the backend" : ""));
}

void require_figures(const Comparison& comparison) {
  const Metric metric = comparison.options.metric;
  if (metric == Metric::time || comparison.timed() != 0) return;
  throw BadInput(fmt::format("--metric {}: no case has that figure in both {} and {}{}",
                             name_of(metric), comparison.base->source, comparison.next->source,
                             metric == Metric::energy ? "; `run --energy` measures it" : ""));
}

struct Diff {
  std::string base_file;
  std::vector<std::string> new_files;
  bool best = false;
  bool changed = false;
  std::string metric = "time";
  std::string threshold = "5%";
  std::optional<std::string> filter;
  std::string format = "table";

  void declare(Flags& flags) {
    flags.option("base", "BASE", base_file,
                 "A report, or Google Benchmark's or NVBench's JSON; FILE@DEVICE keeps one device");
    flags.option("new", "NEW", new_files, "Each is compared with BASE");
    flags.require("base");
    flags.require("new");
    flags.flag("--best", best, "Pair each problem's fastest implementation, whatever its backend");
    flags.flag("--changed", changed, "Leave out the cases whose time and error are the same");
    flags.choice("--metric", {"time", "loop", "end-to-end", "energy", "plan"}, metric,
                 "What to compare: kernel time, time in a plain loop, time with transfers, joules "
                 "a call, or set-up");
    flags.option("--threshold", "PERCENT", threshold, "The least change that counts");
    declare_filter(flags, filter);
    flags.choice("--format", {"table", "markdown", "csv", "json"}, format, "How to print it");
  }

  [[nodiscard]] std::vector<Report> load_all() const {
    // Parsing is nearly all of the cost, so the base gets a thread of its own.
    auto base = std::async(std::launch::async, load_any_report, base_file);
    std::vector<Report> reports(1);
    for (const std::string& file : new_files) reports.push_back(load_any_report(file));
    reports.front() = base.get();
    return reports;
  }

  /// Scripts count on a comparison for each file, wherever each has something to compare.
  [[nodiscard]] bool joins(const std::vector<Report>& reports,
                           const CompareOptions& options) const {
    if (reports.size() < 3 || plan_columns(reports).size() < 2) return false;
    return (format != "json" && format != "csv") ||
           std::ranges::any_of(std::span(reports).subspan(1), [&](const Report& next) {
             return compare_reports(reports.front(), next, options).matched() == 0;
           });
  }

  [[nodiscard]] std::string render(const std::vector<Comparison>& comparisons,
                                   const Standings& standings) const {
    if (format == "csv") return diff_csv(comparisons);
    if (format == "json") return diff_json(comparisons, standings);
    const auto document = document_for(format);
    if (!changed) write_answer(*document, standings);
    for (const Comparison& comparison : comparisons) write_comparison(*document, comparison);
    return document->str();
  }

  [[nodiscard]] int run() const {
    const CompareOptions options{parse_percentage("--threshold", threshold), best, changed,
                                 metric_called(metric)};
    std::vector<Report> reports = load_all();
    if (joins(reports, options)) reports = join_columns(std::move(reports));
    for (Report& report : reports) report = filtered(std::move(report), filter);
    std::vector<Comparison> comparisons;
    for (const Report& next : std::span(reports).subspan(1)) {
      require_pairs(comparisons.emplace_back(compare_reports(reports.front(), next, options)));
      require_figures(comparisons.back());
    }
    fmt::print("{}", render(comparisons, rank_cards(reports, options.threshold)));
    return exit_ok;
  }
};

}  // namespace

Command diff_command() {
  return {"diff",
          "Compare reports: which GPU is better, and what is slower, faster, broken or missing",
          {"gpugauge diff before.json after.json", "gpugauge diff h100.json mi300.json --best",
           "gpugauge diff h100.json h200.json --best --metric energy",
           "gpugauge diff report.json@cuda:0 report.json@opencl:0 --best --format markdown"},
          declare_options<Diff>};
}

}  // namespace gpugauge
