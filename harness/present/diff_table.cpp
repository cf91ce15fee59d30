#include <fmt/format.h>

#include <map>

#include "present/readable.hpp"
#include "present/tables.hpp"
#include "report/figures.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

std::string title_of(const Report& report) {
  if (report.source.ends_with(report.label)) return report.source;
  return fmt::format("{} ({})", report.label, report.source);
}

Table difference_table(const Comparison& comparison) {
  Section section;
  for (const Difference& entry : comparison.differences) {
    section.rows.push_back({{{entry.what},
                             {entry.base.empty() ? "none" : entry.base},
                             {entry.next.empty() ? "none" : entry.next}}});
  }
  return {{{"differs"}, {"base"}, {"new"}}, {section}};
}

/// "cuda:0", or "cuda:0 → opencl:0" where the sides differ.
std::string both(const ComparedCase& row, std::string Result::*field) {
  if (row.base == nullptr || row.next == nullptr || row.base->*field == row.next->*field) {
    return row.either().*field;
  }
  return fmt::format("{} → {}", row.base->*field, row.next->*field);
}

std::string error_cell(const Result* result) {
  return result != nullptr ? error_text(error_of(*result)) : "";
}

std::string titled(const Result& result, const std::string& name) {
  return result.title.empty() ? name : result.title + ": " + name;
}

Row row_of(const ComparedCase& row, bool by_problem, Metric metric) {
  const auto figure_text = metric == Metric::energy ? energy_text : duration_text;
  const auto& interval = row.interval;
  const Tone tone = tone_of(row.verdict);
  Row line{{{by_problem ? "" : titled(row.either(), row.name)},
            {row.either().device == "host" ? "" : both(row, &Result::device)},
            {both(row, &Result::impl)},
            {figure_text(row.base_s)},
            {figure_text(row.next_s)},
            {interval ? ratio_text(interval->ratio) : "", tone},
            {interval ? three_digits(interval->low) + "–" + three_digits(interval->high) : "",
             Tone::faint},
            {error_cell(row.base)},
            {error_cell(row.next)},
            {std::string(name_of(row.verdict)), tone}}};
  const bool explained_below = row.verdict == Change::unclear
                                   ? row.reason.starts_with("too noisy")
                                   : row.verdict == Change::not_compared && !row.is_other_problem;
  if (!row.reason.empty() && !explained_below) line.notes.push_back({shortened(row.reason), tone});
  return line;
}

/// A case that neither report could run says nothing about a change.
bool ran(const Result* result) {
  return result != nullptr && (result->status == Status::pass || is_failure(result->status));
}

Table case_table(const Comparison& comparison) {
  Table table{{{comparison.options.best ? "problem" : "case"},
               {"device"},
               {"impl"},
               {"base", true},
               {"new", true},
               {"ratio", true},
               {"interval", true},
               {"base error", true},
               {"new error", true},
               {"verdict"}}};
  const bool by_problem = comparison.verified() && !comparison.options.best;
  std::map<std::string, std::size_t> positions;
  for (const ComparedCase& row : comparison.rows) {
    if (!comparison.lists(row) || (!ran(row.base) && !ran(row.next))) continue;
    const std::string title = by_problem ? titled(row.either(), problem_of(row.either())) : "";
    const auto [entry, is_new] = positions.emplace(title, table.sections.size());
    if (is_new) table.sections.push_back({.title = title});
    table.sections[entry->second].rows.push_back(
        row_of(row, by_problem, comparison.options.metric));
  }
  return table;
}

Table mean_table(const Comparison& comparison) {
  Section section;
  const auto add = [&](const std::string& name, const GeometricMean& mean, Tone tone) {
    section.rows.push_back(
        {{{name, tone}, {std::to_string(mean.cases)}, {ratio_text(mean.ratio), tone}}});
  };
  // Where each case is a workload of its own, the means would only repeat the rows.
  if (comparison.verified() || comparison.workloads.size() < comparison.overall->cases) {
    for (const GeometricMean& mean : comparison.workloads) add(mean.workload, mean, Tone::plain);
  }
  add("overall", *comparison.overall, Tone::strong);
  return {{{comparison.gpus_only ? "geometric mean, GPUs" : "geometric mean"},
           {"cases", true},
           {"new / base", true}},
          {section}};
}

std::vector<Text> not_compared(const Comparison& comparison) {
  std::map<std::string, std::size_t> reasons;
  for (const ComparedCase& row : comparison.rows) {
    if (row.verdict == Change::not_compared) ++reasons[row.reason];
  }
  std::vector<Text> lines;
  lines.reserve(reasons.size());
  for (const auto& [reason, count] : reasons) {
    lines.push_back({fmt::format("{} {}", counted(count, "case"), reason)});
  }
  return lines;
}

Text closing_count(const Comparison& comparison) {
  std::map<Change, std::size_t> counts;
  std::size_t slower_on_host = 0;
  for (const ComparedCase& row : comparison.rows) {
    ++counts[row.verdict];
    if (comparison.gpus_only && row.verdict == Change::slower &&
        device_type_of(*comparison.next, *row.next) != DeviceType::gpu) {
      ++slower_on_host;
    }
  }
  const std::string on_host =
      slower_on_host == 0
          ? ""
          : fmt::format(" Of the slower, {} ran on the host's CPU.", slower_on_host);
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts) {
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  }
  return {fmt::format("{}: {}.{} Threshold {:g}%, {:g}% intervals.",
                      counted(comparison.rows.size(), comparison.options.best ? "problem" : "case"),
                      fmt::join(parts, ", "), on_host, comparison.options.threshold * 100,
                      confidence * 100),
          counts.empty() ? Tone::plain : tone_of(counts.begin()->first)};
}

}  // namespace

void write_comparison(Document& document, const Comparison& comparison) {
  const Metric metric = comparison.options.metric;
  document.heading(
      fmt::format("{} → {}{}", title_of(*comparison.base), title_of(*comparison.next),
                  metric == Metric::time ? "" : fmt::format(", by {}", name_of(metric))));
  if (comparison.differences.empty()) {
    document.paragraph({"No device, driver, library or setting on record differs."});
  } else {
    document.table(difference_table(comparison));
  }
  document.table(case_table(comparison));
  if (comparison.overall) document.table(mean_table(comparison));
  document.list("Not compared", not_compared(comparison));
  document.list("Notes", in_tone(caveats(comparison), Tone::doubt));
  document.paragraph(closing_count(comparison));
}

}  // namespace gpugauge
