#include "fuzz/prober.hpp"

#include <algorithm>

#include "catalog/values.hpp"
#include "support/filter.hpp"

namespace gpugauge {
namespace {

/// Each is compiled once, so a problem takes only a few.
constexpr std::size_t candidates_a_problem = 3;
constexpr double most_sanitized_volume = 20'000;

/// It said plainly that it cannot run the problem, and so gave no wrong answer.
bool is_declined(const Result& result) {
  static const NameFilter says_so = name_filter(
      "does not compile|a block has|(shared|local) memory|INVALID_WORK|cannot be [0-9]+ long|"
      "and must be at "
      "least|AssertionError|NotImplementedError|Compil.*(Error|Exception)|OutOfResources|the "
      "tensor map of");
  return result.status == Status::error && !result.accuracy &&
         says_so(result.message.substr(0, 1000));
}

/// Empty if it has a verdict.
std::string why_left_out(const Result& result) {
  const std::string& message = result.message;
  if (message.starts_with(refusal) || message.starts_with("before the implementation ran") ||
      (result.status == Status::unsupported &&
       message.find("the reference itself") != std::string::npos)) {
    return "that the reference rejects or cannot judge";
  }
  if (result.status == Status::unsupported) return "that it does not take";
  if (result.status == Status::skipped) return "that do not fit";
  return is_declined(result) ? "that did not compile or launch" : "";
}

}  // namespace

Prober::Prober(const Catalog& catalog, Runner& runner, Subject& subject, SelectedCase start,
               std::optional<std::string> input)
    : catalog_(&catalog),
      runner_(&runner),
      subject_(&subject),
      start_(std::move(start)),
      input_(std::move(input)),
      axes_(axes_to_vary(find_workload(catalog, start_.workload), start_.params)) {}

/// It goes through `--set`, so that the command which repeats it gets the same problem.
Case Prober::case_at(const Point& point) const {
  std::map<std::string, std::string> texts;
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    std::string& text = texts[axes_[i].parameter];
    text += (text.empty() ? "" : "x") + std::to_string(point.sizes[i]);
  }
  if (!point.values.empty()) texts["fuzz"] = point.values;
  for (const auto& [name, value] : start_.params) {
    if (name != "input" || !input_) texts.emplace(name, value_text(value));
  }
  Selection selection;
  selection.workloads = {start_.workload};
  selection.input = input_;
  for (const auto& [name, text] : texts) {
    selection.sets.push_back(std::string(name).append("=").append(text));
  }
  const SelectedProblem problem = select_problems(*catalog_, selection).problems.front();
  Case each = static_cast<const Case&>(start_);
  each.name = problem.name + "/" + each.backend + "/" + each.impl;
  each.params = problem.params;
  return each;
}

Result Prober::attempt(const Case& each, bool in_full, const std::optional<Params>& config) {
  Procedure procedure{
      .timed = false, .device = subject_->device, .tries_second_input = in_full, .config = config};
  if (!in_full) procedure.give_up_above_s = 0;
  Result result = runner_->attempt(each, procedure);
  result.config = config;
  if (!asks_for_search(result)) return result;

  const std::vector<Candidate> candidates = std::exchange(result.candidates, {});
  for (const Candidate& candidate : candidates) {
    for (const auto& [name, value] : candidate.config) {
      const auto* size = std::get_if<std::int64_t>(&value);
      if (size != nullptr && *size > 1 && *size < 1 << 20 && tunables_.size() < 8) {
        tunables_.insert(*size);
      }
    }
  }
  for (std::size_t tried = 0; tried < std::min(candidates_a_problem, candidates.size()); ++tried) {
    procedure.config = candidates[turn_++ % candidates.size()].config;
    Result own = runner_->attempt(each, procedure);
    own.config = procedure.config;
    const bool has_verdict = why_left_out(own).empty();
    if (has_verdict && own.status != Status::pass) return own;
    if (has_verdict || tried == 0) result = std::move(own);
  }
  return result;
}

void Prober::note_pass(const Point& point, const Result& result) {
  if (std::ranges::count(subject_->passed, result.name, &Result::name) != 0) return;
  subject_->passed.push_back(result);
  if (!point.values.empty()) subject_->kinds.insert(point.values);
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    const std::int64_t size = point.sizes[i];
    auto& [least, most] = subject_->ranges.try_emplace(axes_[i].name, size, size).first->second;
    least = std::min(least, size);
    most = std::max(most, size);
  }
  if (!point.values.empty()) return;
  const auto odd = static_cast<double>(
      std::ranges::count_if(point.sizes, [](auto size) { return size % 2 != 0 && size > 1; }));
  const double volume = point.volume();
  subject_->for_sanitizer.emplace(volume > most_sanitized_volume ? volume : -(1 + 4 * odd) * volume,
                                  result);
}

std::optional<Result> Prober::probe(const Point& point, bool in_full,
                                    const std::optional<Params>& config) {
  Result result;
  try {
    static_cast<Case&>(result) = case_at(point);
  } catch (const BadInput& rejected) {
    result.message = std::string(refusal) + rejected.what();
  }
  if (result.message.empty()) result = attempt(Case(result), in_full, config);
  if (const std::string why = why_left_out(result); !why.empty()) {
    ++subject_->left_out[why];
    if (!subject_->declined && !result.name.empty()) subject_->declined = result;
    return std::nullopt;
  }
  if (result.status == Status::pass) note_pass(point, result);
  return result;
}

}  // namespace gpugauge
