#include "compare/gate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/comparison.hpp"

namespace gpugauge {
namespace {

std::size_t count_passed(const Report& report) {
  return std::count_if(report.results.begin(), report.results.end(),
                       [](const Result& result) { return result.status == Status::pass; });
}

/// " (cuda was not available: ...)", if that explains why BACKEND/IMPL did not run.
std::string why_unavailable(const Report& report, const std::string& wanted) {
  for (const Unavailable& entry : report.unavailable) {
    if (wanted == entry.what || wanted.starts_with(entry.what + "/")) {
      return fmt::format(" ({} was not available: {})", entry.what, entry.why);
    }
  }
  return "";
}

void check_results(const Report& report, std::vector<Finding>& findings) {
  for (const Result& result : report.results) {
    const auto& accuracy = result.accuracy;
    const std::string numbers =
        accuracy ? fmt::format("error {:.3g}, limit {:.3g}", accuracy->error, accuracy->limit) : "";
    if (is_failure(result.status)) {
      const bool has_numbers = accuracy && result.status == Status::wrong;
      findings.push_back({std::string(name_of(result.status)), &result,
                          result.message + (has_numbers ? " (" + numbers + ")" : "")});
    } else if (result.status == Status::pass && accuracy && !(accuracy->error <= accuracy->limit)) {
      findings.push_back({"wrong", &result, "marked as a pass, but has " + numbers});
    }
  }
}

void check_required(const Report& report, const std::string& wanted,
                    std::vector<Finding>& findings) {
  const bool met = std::any_of(report.results.begin(), report.results.end(), [&](const Result& it) {
    return it.status == Status::pass &&
           (wanted == it.backend || wanted == it.backend + "/" + it.impl);
  });
  if (met) return;
  findings.push_back({.rule = "require",
                      .detail = wanted + " has no passing case" + why_unavailable(report, wanted)});
}

void check_error_growth(const ComparedCase& row, double growth, std::vector<Finding>& findings) {
  const auto& before = row.base->accuracy;
  const auto& after = row.next->accuracy;
  if (!before) return;
  if (!after) {
    findings.push_back({"unverified", row.next, "it was verified in the baseline, and is not now"});
    return;
  }
  // The last term keeps rounding from raising alarms where the error is next to nothing.
  const double allowed = growth * before->error + after->limit / 16;
  if (after->error > allowed) {
    findings.push_back(
        {"max-error-growth", row.next,
         fmt::format("the error grew from {:.3g} to {:.3g}; allowed is {} × {:.3g} + limit / 16 = "
                     "{:.3g}",
                     before->error, after->error, growth, before->error, allowed)});
  }
}

Finding slowdown(const ComparedCase& row, double most) {
  return {
      "max-slowdown", row.next,
      fmt::format("slower, from {:.3g} s to {:.3g} s: {:.3f}× ({:.3f} to {:.3f}); allowed is {:g}%",
                  *row.base_s, *row.next_s, row.interval->ratio, row.interval->low,
                  row.interval->high, most * 100)};
}

void check_baseline(const Report& report, const Report& baseline, const GateRules& rules,
                    GateOutcome& outcome) {
  if (count_passed(baseline) == 0) {
    throw BadInput(baseline.source + ": the baseline has no passing case to compare with");
  }
  Comparison comparison =
      compare_reports(baseline, report, {.threshold = rules.max_slowdown.value_or(0)});
  std::vector<Finding>& findings = outcome.findings;
  for (ComparedCase& row : comparison.rows) {
    if (row.base == nullptr || row.base->status != Status::pass) continue;
    if (row.next == nullptr) {
      findings.push_back({"missing", row.base,
                          "it passed in the baseline, and is missing now" +
                              why_unavailable(report, row.base->backend + "/" + row.base->impl)});
    } else if (row.next->status == Status::pass) {
      ++outcome.held_to_baseline;
      check_error_growth(row, rules.max_error_growth, findings);
      if (rules.max_slowdown && row.verdict == Change::slower) {
        findings.push_back(slowdown(row, *rules.max_slowdown));
      }
    } else if (!is_failure(row.next->status)) {
      findings.push_back({std::string(name_of(row.next->status)), row.next,
                          "it passed in the baseline, and is " + row.reason});
    }
  }

  if (!rules.max_slowdown) {
    comparison.rows.clear();  // What casts doubt on the times is then of no interest.
  } else if (comparison.timed() == 0 && findings.empty()) {
    throw BadInput(
        "--max-slowdown has no times to compare: both reports must be timed, with the same "
        "--cache");
  }
  outcome.notes = caveats(comparison);
  if (rules.max_slowdown) {
    outcome.notes.push_back(
        fmt::format("Time: {} slower, {} unclear, {} same, {} faster, {} not compared.",
                    comparison.count(Change::slower), comparison.count(Change::unclear),
                    comparison.count(Change::same), comparison.count(Change::faster),
                    outcome.held_to_baseline - comparison.timed()));
  }
  if (report.origin == baseline.origin && report.settings.seed != baseline.settings.seed) {
    outcome.notes.push_back(fmt::format("The seeds differ ({} and {}), so the errors may too.",
                                        baseline.settings.seed, report.settings.seed));
  }
}

}  // namespace

GateOutcome apply_gate(const Report& report, const Report* baseline, const GateRules& rules) {
  GateOutcome outcome{.passed = count_passed(report)};
  std::vector<Finding>& findings = outcome.findings;
  check_results(report, findings);
  if (!report.complete) {
    findings.push_back(
        {.rule = "incomplete", .detail = "its run did not finish, or a shard is missing"});
  }
  if (outcome.passed == 0) {
    findings.push_back({.rule = "unverified", .detail = "no case was verified"});
  } else if (report.origin != Origin::gpugauge && baseline == nullptr) {
    findings.push_back({.rule = "unverified",
                        .detail = fmt::format("{}'s results are not verified, so they can only be "
                                              "held to a --baseline",
                                              name_of(report.origin))});
  }
  for (const std::string& wanted : rules.required) check_required(report, wanted, findings);
  if (baseline != nullptr) check_baseline(report, *baseline, rules, outcome);
  return outcome;
}

}  // namespace gpugauge
