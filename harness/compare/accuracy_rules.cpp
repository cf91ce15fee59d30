#include "compare/accuracy_rules.hpp"

#include <fmt/core.h>

#include "compare/circumstances.hpp"

namespace gpugauge {
namespace {

/// The error of fewer numbers than a whole sample is a matter of luck.
constexpr std::size_t least_numbers_to_average = 16;

/// A limit that follows the reference's own error may move this far without anyone's doing.
double natural_growth(const OutputAccuracy& after, bool is_alike) {
  if (after.is_limit_stated) return 1.001;
  return is_alike ? 16 : std::numeric_limits<double>::infinity();
}

std::string loosening(const OutputAccuracy& before, const OutputAccuracy& after, bool is_alike) {
  if (!after.check.empty() && after.check != before.check) {
    return fmt::format("the check of {} {}", after.name,
                       before.check.empty() ? "replaces its limit" : "was changed");
  }
  if (after.atol > before.atol) {
    return fmt::format("the atol of {} was loosened from {:.3g} to {:.3g}", after.name, before.atol,
                       after.atol);
  }
  const bool is_looser = before.limit == 0
                             ? after.limit > 0
                             : after.limit > natural_growth(after, is_alike) * before.limit;
  if (!is_looser || !before.check.empty()) return "";
  return fmt::format("the limit of {} was loosened from {:.3g} to {:.3g}", after.name, before.limit,
                     after.limit);
}

std::string growth_of(const std::string& what, const OutputAccuracy& before, double error,
                      double growth, bool is_exact) {
  const double allowed = growth * before.error + (is_exact ? 0 : before.limit / 16);
  if (error <= allowed) return "";
  return fmt::format("{} grew from {:.3g} to {:.3g}; allowed is {} × {:.3g}{} = {:.3g}", what,
                     before.error, error, growth, before.error, is_exact ? "" : " + limit / 16",
                     allowed);
}

}  // namespace

std::vector<Finding> accuracy_findings(const ComparedCase& row, const Report& baseline,
                                       const Report& report, const GateRules& rules) {
  const Accuracy& before = row.base->accuracy.value();
  const Accuracy& after = row.next->accuracy.value();
  const bool is_alike = rounds_alike(row, baseline, report);
  const OutputAccuracy all_before{.error = before.error, .limit = before.limit};
  std::vector<Finding> findings;
  const auto add = [&](const char* rule, const std::string& detail) {
    if (!detail.empty()) findings.push_back({rule, row.next, detail});
  };
  const auto check_growth = [&](const std::string& what, const OutputAccuracy& then, double error,
                                bool is_few) {
    if (row.is_other_problem) return;
    add("max-error-growth", growth_of(what, then, error, rules.max_error_growth,
                                      rules.strict || (is_alike && !is_few)));
  };

  bool is_few = false;
  for (std::size_t i = 0; i < after.outputs.size(); ++i) {
    const OutputAccuracy& now = after.outputs[i];
    const OutputAccuracy* then = partner_of(before, after, i);
    is_few = is_few || now.sample.size() < least_numbers_to_average;
    // Where the baseline has one limit for all outputs, only a stated one can be held to it.
    if (then == nullptr && before.outputs.empty()) {
      const bool is_stated = now.is_limit_stated || now.atol != 0 || !now.check.empty();
      add("limit", is_stated ? loosening(all_before, now, false) : "");
    }
    if (then == nullptr) continue;
    add("limit", loosening(*then, now, is_alike && !row.is_other_problem));
    if (now.limit == 0 || !then->check.empty()) continue;
    check_growth(after.outputs.size() > 1 ? "the error of " + now.name : "the error", *then,
                 now.error, now.sample.size() < least_numbers_to_average);
  }
  if (std::ranges::count(findings, "limit", &Finding::rule) == 0 && after.limit > before.limit &&
      (report.settings.limit || (after.error > before.limit && !row.is_other_problem))) {
    add("limit", fmt::format("the limit was loosened from {:.3g} to {:.3g}; the error is {:.3g}",
                             before.limit, after.limit, after.error));
  }
  if (before.outputs.empty() || after.outputs.empty()) {
    check_growth("the error", all_before, after.error, is_few);
  }
  return findings;
}

}  // namespace gpugauge
