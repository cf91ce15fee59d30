#include "present/gate_output.hpp"

#include <fmt/core.h>

#include "present/readable.hpp"
#include "support/text.hpp"

namespace gpugauge {

void write_gate(Document& document, const Report& report, const GateOutcome& outcome) {
  std::vector<Text> lines;
  for (const Finding& finding : outcome.findings) {
    const Result* result = finding.result;
    const std::string subject =
        result != nullptr ? fmt::format("{} on {}", result->name, result->device) : report.source;
    lines.push_back(
        {fmt::format("{}: {} [{}]", subject, shortened(finding.detail), finding.rule), Tone::bad});
  }
  document.list("Findings", lines);
  document.list("Notes", in_tone(outcome.notes, Tone::doubt));

  std::string scope =
      fmt::format("{} of {} {}", outcome.passed, counted(report.results.size(), "case"),
                  report.origin == Origin::gpugauge ? "verified" : "ran, not verified");
  if (outcome.held_to_baseline != 0) {
    scope += fmt::format("; {} held to the baseline", outcome.held_to_baseline);
  }
  if (lines.empty()) {
    document.paragraph({fmt::format("The check passed: {}.", scope), Tone::good});
  } else {
    document.paragraph(
        {fmt::format("The check failed with {}: {}.", counted(lines.size(), "finding"), scope),
         Tone::bad});
  }
}

}  // namespace gpugauge
