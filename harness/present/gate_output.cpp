#include "present/gate_output.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "present/readable.hpp"
#include "report/json_output.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t most_summary_rows = 10;
constexpr std::size_t most_summary_notes = 4;
constexpr std::size_t longest_summary_text = 160;

std::string subject_of(const Finding& finding, const Report& report) {
  const Result* result = finding.result;
  return result != nullptr ? fmt::format("{} on {}", result->name, result->device) : report.source;
}

Text gate_verdict(const Report& report, const GateOutcome& outcome) {
  std::string scope =
      fmt::format("{} of {} {}", outcome.passed, counted(report.results.size(), "case"),
                  report.origin == Origin::gpugauge ? "verified" : "ran, not verified");
  if (outcome.held_to_baseline != 0) {
    scope += fmt::format("; {} held to the baseline", outcome.held_to_baseline);
  }
  if (outcome.new_cases != 0) {
    scope += fmt::format("; {} new, and compared with nothing", outcome.new_cases);
  }
  if (const std::size_t waived = outcome.count(Weight::waived); waived != 0) {
    scope += fmt::format("; {} waived", counted(waived, "finding"));
  }
  if (const std::size_t doubts = outcome.count(Weight::doubt); doubts != 0) {
    scope += "; " + counted(doubts, "doubt");
  }
  const std::size_t failures = outcome.count(Weight::fails);
  if (failures == 0) return {fmt::format("The check passed: {}.", scope), Tone::good};
  return {fmt::format("The check failed with {}: {}.", counted(failures, "finding"), scope),
          Tone::bad};
}

/// Whole reports before cases, and wrong answers before slow ones. Then the slowest first.
std::vector<const Finding*> worst_findings_first(const GateOutcome& outcome) {
  std::vector<const Finding*> sorted;
  sorted.reserve(outcome.findings.size());
  for (const Finding& finding : outcome.findings) sorted.push_back(&finding);
  std::ranges::stable_sort(sorted, {}, [](const Finding* it) {
    const bool is_about_time = it->times.has_value();
    return std::tuple(it->weight, it->result != nullptr,
                      it->rule == "flagged" || it->rule == "unclear", is_about_time,
                      is_about_time ? -it->times->interval.value().ratio : 0);
  });
  return sorted;
}

std::string rule_and_weight(const Finding& finding) {
  if (finding.weight == Weight::fails) return finding.rule;
  return finding.rule + (finding.weight == Weight::waived ? " (waived)" : " (doubt)");
}

Row summary_row(const Finding& finding, const Report& report) {
  std::string detail = finding.detail;
  if (const auto& times = finding.times) {
    const Interval& interval = times->interval.value();
    detail = fmt::format("{} → {}: {} ({}–{})", duration_text(times->base_s),
                         duration_text(times->next_s), ratio_text(interval.ratio),
                         three_digits(interval.low), three_digits(interval.high));
    if (!times->reason.empty()) detail += "; " + times->reason;
  }
  if (finding.weight == Weight::waived) detail = fmt::format("{}; {}", finding.why, detail);
  return {{{rule_and_weight(finding), finding.weight == Weight::fails ? Tone::bad : Tone::plain},
           {shortened(subject_of(finding, report), longest_summary_text)},
           {shortened(detail, longest_summary_text)}}};
}

Json finding_json(const Finding& finding) {
  const Result* result = finding.result;
  Json json = {{"case", result != nullptr ? Json(result->name) : Json()},
               {"device", result != nullptr ? Json(result->device) : Json()},
               {"rule", finding.rule},
               {"message", finding.detail},
               {"waived", finding.weight == Weight::waived}};
  if (finding.weight == Weight::waived) json["why"] = finding.why;
  if (finding.times) json["ratio"] = finding.times->interval.value().ratio;
  return json;
}

}  // namespace

void write_gate(Document& document, const Report& report, const GateOutcome& outcome) {
  std::map<Weight, std::vector<std::string>> lines;
  for (const Finding& finding : outcome.findings) {
    std::string line =
        fmt::format("{}: {}", subject_of(finding, report), shortened(finding.detail));
    if (finding.weight != Weight::doubt) line += fmt::format(" [{}]", finding.rule);
    if (finding.weight == Weight::waived) line += ", waived: " + shortened(finding.why);
    lines[finding.weight].push_back(std::move(line));
  }
  // The log's end is what CI servers show.
  document.list("In doubt", in_tone(lines[Weight::doubt], Tone::doubt));
  document.list("Waived", in_tone(lines[Weight::waived], Tone::plain));
  document.list("Findings", in_tone(lines[Weight::fails], Tone::bad));
  document.list("Notes", in_tone(outcome.notes, Tone::doubt));
  if (!outcome.time_summary.empty()) document.paragraph({outcome.time_summary});
  document.paragraph(gate_verdict(report, outcome));
}

void write_gate_summary(Document& document, const Report& report, const GateOutcome& outcome) {
  document.heading(gate_verdict(report, outcome).text);
  if (!outcome.time_summary.empty()) document.paragraph({outcome.time_summary});

  Section section;
  std::map<std::string, std::size_t> left_out;
  for (const Finding* finding : worst_findings_first(outcome)) {
    if (section.rows.size() < most_summary_rows) {
      section.rows.push_back(summary_row(*finding, report));
    } else {
      ++left_out[rule_and_weight(*finding)];
    }
  }
  document.table({{{"finding"}, {"case"}, {"detail"}}, {section}});
  std::vector<std::string> counts;
  counts.reserve(left_out.size());
  for (const auto& [rule, count] : left_out) counts.push_back(fmt::format("{} {}", count, rule));
  if (!counts.empty()) {
    document.paragraph({fmt::format("And {} more: {}.", outcome.findings.size() - most_summary_rows,
                                    fmt::join(counts, ", "))});
  }

  std::vector<Text> notes;
  for (const std::string& note : outcome.notes) {
    if (notes.size() == most_summary_notes) {
      notes.push_back({fmt::format("And {} more.", outcome.notes.size() - most_summary_notes)});
      break;
    }
    notes.push_back({shortened(note)});
  }
  document.list("Notes", notes);
}

std::string gate_json(const GateOutcome& outcome) {
  Json json = {{"format", "gpugauge-check"},
               {"version", 1},
               {"passed", outcome.count(Weight::fails) == 0},
               {"findings", Json::array()},
               {"doubts", Json::array()},
               {"notes", outcome.notes}};
  for (const Finding& finding : outcome.findings) {
    json[finding.weight == Weight::doubt ? "doubts" : "findings"].push_back(finding_json(finding));
  }
  return json_text(json, 2) + "\n";
}

}  // namespace gpugauge
