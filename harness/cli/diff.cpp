#include <fmt/core.h>

#include <future>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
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

struct Diff {
  std::string base_file;
  std::vector<std::string> new_files;
  bool best = false;
  bool changed = false;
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
    flags.option("--threshold", "PERCENT", threshold, "The least change that counts");
    declare_filter(flags, filter);
    flags.choice("--format", {"table", "markdown", "csv", "json"}, format, "How to print it");
  }

  [[nodiscard]] std::string render(const std::vector<Comparison>& comparisons) const {
    if (format == "csv") return diff_csv(comparisons);
    if (format == "json") return diff_json(comparisons);
    const auto document = document_for(format);
    for (const Comparison& comparison : comparisons) write_comparison(*document, comparison);
    return document->str();
  }

  [[nodiscard]] int run() const {
    const CompareOptions options{parse_percentage("--threshold", threshold), best, changed};
    const auto load = [this](const std::string& file) {
      return filtered(load_any_report(file), filter);
    };
    // Parsing is nearly all of the cost, so the base gets a thread of its own.
    const auto base = std::async(std::launch::async, load, base_file).share();
    std::vector<Report> others;
    std::vector<Comparison> comparisons;
    others.reserve(new_files.size());  // The comparisons point into it.
    for (const std::string& file : new_files) {
      const Report& next = others.emplace_back(load(file));
      require_pairs(comparisons.emplace_back(compare_reports(base.get(), next, options)));
    }
    fmt::print("{}", render(comparisons));
    return exit_ok;
  }
};

}  // namespace

Command diff_command() {
  return {"diff",
          "Compare reports: what is slower, faster, broken or missing",
          {"gpugauge diff before.json after.json", "gpugauge diff h100.json mi300.json --best",
           "gpugauge diff report.json@cuda:0 report.json@opencl:0 --best --format markdown"},
          declare_options<Diff>};
}

}  // namespace gpugauge
