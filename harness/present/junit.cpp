#include <fmt/core.h>

#include <array>
#include <map>

#include "present/gate_output.hpp"
#include "report/figures.hpp"
#include "report/report_json.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

std::string escaped(const std::string& raw) {
  // XML has no way at all to write U+FFFE and U+FFFF.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> entities{
      {{"&", "&amp;"},
       {"<", "&lt;"},
       {">", "&gt;"},
       {"\"", "&quot;"},
       {"\xEF\xBF\xBE", "\\ufffe"},
       {"\xEF\xBF\xBF", "\\uffff"}}};
  const std::string text = printable(as_utf8(raw));
  std::string safe;
  for (std::string_view rest = text; !rest.empty();) {
    std::pair taken(rest.substr(0, 1), rest.substr(0, 1));
    for (const auto& entity : entities) {
      if (rest.starts_with(entity.first)) taken = entity;
    }
    safe += taken.second;
    rest.remove_prefix(taken.first.size());
  }
  return safe;
}

class Suite {
 public:
  void add_case(const Result& result, const std::vector<const Finding*>& findings) {
    std::map<Weight, std::vector<const Finding*>> by_weight;
    for (const Finding* finding : findings) by_weight[finding->weight].push_back(finding);
    const std::vector<const Finding*>& waived = by_weight[Weight::waived];
    std::string body = failure(by_weight[Weight::fails]);
    if (body.empty() && !waived.empty()) {
      body = skip("waived: " + waived.front()->why);
    } else if (body.empty() && result.status != Status::pass) {
      body = skip(fmt::format("{}: {}", name_of(result.status), result.message));
    }
    const std::string remarks = lines_of(waived) + lines_of(by_weight[Weight::doubt]);
    if (!remarks.empty()) body += fmt::format("<system-out>{}</system-out>", remarks);
    add(result.workload, result.name + " on " + result.device, time_of(result).value_or(0), body);
  }

  void add_finding(const Finding& finding) { add("report", finding.rule, 0, failure({&finding})); }

  [[nodiscard]] std::string xml(const std::string& name) const {
    return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{1}" failures="{2}" errors="0">
  <testsuite name="{0}" tests="{1}" failures="{2}" errors="0" skipped="{3}">
{4}  </testsuite>
</testsuites>
)",
                       escaped(name), tests_, failures_, skipped_, cases_);
  }

 private:
  static std::string lines_of(const std::vector<const Finding*>& findings) {
    std::string all;
    for (const Finding* finding : findings) {
      all += fmt::format("{} [{}]\n", escaped(finding->detail), finding->rule);
    }
    return all;
  }

  std::string skip(const std::string& message) {
    ++skipped_;
    return fmt::format(R"(<skipped message="{}"/>)", escaped(message));
  }

  /// Servers show one failure a test, so its text lists all the findings.
  std::string failure(const std::vector<const Finding*>& findings) {
    if (findings.empty()) return "";
    ++failures_;
    return fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", findings.front()->rule,
                       escaped(findings.front()->detail), lines_of(findings));
  }

  void add(const std::string& group, const std::string& name, double time_s,
           const std::string& body) {
    ++tests_;
    cases_ += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.9f}">{}</testcase>)"
                          "\n",
                          escaped(group), escaped(name), time_s, body);
  }

  std::string cases_;
  std::size_t tests_ = 0;
  std::size_t failures_ = 0;
  std::size_t skipped_ = 0;
};

}  // namespace

std::string junit_xml(const Report& report, const GateOutcome& outcome) {
  std::map<const Result*, std::vector<const Finding*>> unlisted;
  for (const Finding& finding : outcome.findings) unlisted[finding.result].push_back(&finding);

  Suite suite;
  for (const Result& result : report.results) {
    suite.add_case(result, unlisted[&result]);
    unlisted.erase(&result);
  }
  for (const Finding& finding : outcome.findings) {
    if (finding.result == nullptr) {
      suite.add_finding(finding);
    } else if (unlisted.contains(finding.result)) {
      suite.add_case(*finding.result, {&finding});
    }
  }
  return suite.xml(report.label);
}

}  // namespace gpugauge
