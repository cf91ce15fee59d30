#include "compare/waivers.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/gate.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

bool covers(const Waiver& waiver, const Finding& finding, const Report& report,
            const Report* baseline, bool strict) {
  if (finding.result == nullptr || !waiver.matches(finding.result->name)) return false;
  if (contains(waiver.rules, finding.rule)) return true;
  if (!waiver.max_slowdown) return waiver.rules.empty();
  if (!finding.times || baseline == nullptr) return false;
  const Change verdict =
      compare_case(*finding.times, *baseline, report, *waiver.max_slowdown, finding.times->metric)
          .verdict;
  const bool must_be_clear = strict || finding.weight == Weight::doubt;
  return verdict != Change::slower && !(must_be_clear && verdict == Change::unclear);
}

/// Whether this check could have given the waiver something to do.
bool was_tested(const Waiver& waiver, const Report& report, const GateRules& rules) {
  if (waiver.rules.empty() && waiver.max_slowdown && !rules.max_slowdown) return false;
  return !rules.filtered || std::ranges::any_of(report.results, waiver.matches, &Result::name);
}

}  // namespace

const std::vector<std::string>& waivable_rules() {
  static const std::vector<std::string> rules{
      "wrong",        "error",       "crash",   "timeout", "unverified", "missing",
      "skipped",      "unsupported", "flagged", "device",  "limit",      "max-error-growth",
      "max-slowdown", "untimed",     "unclear", "problem", "candidates", std::string(base_rule)};
  return rules;
}

void apply_waivers(const Report& report, const Report* baseline, const GateRules& rules,
                   GateOutcome& outcome) {
  std::vector<std::string> notes;
  for (const Waiver& waiver : rules.waivers) {
    const std::string name = fmt::format("The waiver for {} ({})", waiver.pattern, waiver.why);
    if (waiver.expired) {
      notes.push_back(fmt::format("{} expired after {}.", name, waiver.until.value_or("")));
      continue;
    }
    bool is_needed = false;
    for (Finding& finding : outcome.findings) {
      if (finding.weight == Weight::waived ||
          !covers(waiver, finding, report, baseline, rules.strict)) {
        continue;
      }
      is_needed = true;
      if (finding.weight == Weight::doubt) continue;
      finding.weight = Weight::waived;
      finding.why = waiver.why;
    }
    if (!is_needed && was_tested(waiver, report, rules)) {
      notes.push_back(name + " is no longer needed: it waived nothing here.");
    }
  }
  outcome.notes.insert(outcome.notes.begin(), notes.begin(), notes.end());
}

}  // namespace gpugauge
