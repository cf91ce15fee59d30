#include "measure/verifier.hpp"

#include <fmt/core.h>

#include <cmath>
#include <thread>

#include "gpugauge/host.hpp"
#include "measure/unwritten.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// How long a wrong output is watched, to see whether stray work is still writing it.
constexpr std::chrono::milliseconds watch_interval(25);
constexpr int watch_intervals = 6;

double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

/// Returns once the output has settled, since the buffers are about to be freed.
bool changes_by_itself(Placement& placement, std::uint64_t digest) {
  std::uint64_t latest = digest;
  for (int quiet = 0, all = 0; quiet < watch_intervals && all < 10 * watch_intervals; ++all) {
    std::this_thread::sleep_for(watch_interval);
    const std::uint64_t now = placement.digest_results()();
    quiet = std::exchange(latest, now) == now ? quiet + 1 : 0;
  }
  return latest != digest;
}

void append_fault(std::string& faults, const std::string& fault) {
  if (!fault.empty()) faults += (faults.empty() ? "" : "; ") + fault;
}

}  // namespace

OutsideWindow::OutsideWindow(const Device& device, const std::string& evidence)
    : WrongOutput(fmt::format("work outside the timed window: {}. {}", evidence,
                              device.describe().how_to_join)) {}

Verifier::Verifier(DeviceProblem& problem, Result& result, std::string stem)
    : problem_(&problem), result_(&result), artifact_stem_(std::move(stem)) {}

void Verifier::check(const BoundWork& work) {
  const std::uint64_t digest = work.placement->digest_results()();
  ++calls_;
  std::set<std::uint64_t>& verified = verified_[problem_->loaded().seed];
  const bool is_new = !verified.contains(digest);
  result_->deterministic = result_->deterministic.value_or(true) && (!is_new || verified.empty());
  result_->calls_checked = result_->calls_checked.value_or(0) + 1;
  if (!is_new) return;
  const Stopwatch stopwatch;
  verify(work, digest);
  verified.insert(digest);
  verifying_s_ += stopwatch.elapsed_s();
}

void Verifier::verify(const BoundWork& work, std::uint64_t digest) {
  Placement& placement = *work.placement;
  JudgeClient& judge = problem_->judge();
  const ProblemKey& key = problem_->loaded().key;
  problem_->device().finish();
  const std::optional<Verdict> known =
      artifact_stem_.empty() ? judge.recall(key, digest) : std::nullopt;
  Verdict verdict = known ? *known : judge.verdict(key, problem_->download(placement));
  append_fault(verdict.fault, placement.guard_fault());
  append_fault(verdict.fault, problem_->input_fault(placement));

  const bool is_settled = placement.digest_results()() == digest;
  if ((!is_settled || !verdict.fault.empty()) && changes_by_itself(placement, digest)) {
    throw OutsideWindow(problem_->device(),
                        "the output was still changing after the call had ended");
  }
  if (verdict.fault.empty() && !known) {
    verdict.fault = find_unwritten(*problem_, placement, [&] { work.call(); });
    if (verdict.fault.empty() && is_settled) judge.remember(key, digest, verdict);
  }
  record(verdict);
  if (!verdict.fault.empty()) throw WrongOutput(which_call(digest) + verdict.fault);
}

void Verifier::record(const Verdict& verdict) {
  // Errors are those of the first input, which is all that a baseline knows.
  if (is_on_first_input()) keep_worst(result_->accuracy, verdict.accuracy);
  for (const Warning& warning : verdict.warnings) add_warning(result_->warnings, warning);
  if (!artifact_stem_.empty() && (calls_ == 1 || !verdict.fault.empty())) {
    result_->artifacts = problem_->judge().write_artifacts(problem_->loaded().key,
                                                           problem_->results(), artifact_stem_);
  }
}

std::string Verifier::which_call(std::uint64_t digest) {
  if (!is_on_first_input()) {
    return verified_[problem_->data().seed].contains(digest)
               ? "it gave the first input's answer for a second input, so it replays a stored "
                 "result: "
               : fmt::format("right on the first input, but on a second (--seed {}): ",
                             problem_->loaded().seed);
  }
  if (calls_ == 1) return "";
  return calls_ == 2 ? "right at first, but on the second call: "
                     : fmt::format("right at first, but on call {}: ", calls_);
}

void Verifier::check_surroundings(Placement& placement) {
  std::string faults = placement.guard_fault();
  append_fault(faults, problem_->input_fault(placement));
  if (!faults.empty()) throw WrongOutput("right at first, but on a later call it " + faults);
}

std::string artifact_stem(const Case& each) {
  constexpr std::size_t max_stem_length = 180;
  std::string name = each.name + "@" + each.device;
  const std::string hash = short_hash(name);
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) {
        return std::isalnum(letter) == 0 && letter != '-' && letter != '.';
      },
      '_');
  if (name.size() > max_stem_length) name = name.substr(0, max_stem_length) + "-" + hash;
  return name;
}

void keep_worst(std::optional<Accuracy>& worst, const std::optional<Accuracy>& other) {
  if (!other) return;
  if (!worst) worst = other;
  worst->error = worse(worst->error, other->error);
  if (other->max_error) worst->max_error = worse(worst->max_error.value_or(0), *other->max_error);
  // A limit may follow from the output, and the worst error must not stand beside a lesser one.
  worst->limit = worse(worst->limit, other->limit);
  for (std::size_t i = 0; i < std::min(worst->outputs.size(), other->outputs.size()); ++i) {
    OutputAccuracy& output = worst->outputs[i];
    output.error = worse(output.error, other->outputs[i].error);
    output.limit_used = worse(output.limit_used, other->outputs[i].limit_used);
  }
}

void add_warning(std::vector<Warning>& warnings, const std::optional<Warning>& warning) {
  const auto is_alike = [&](const Warning& seen) { return seen.kind == warning->kind; };
  if (warning && std::none_of(warnings.begin(), warnings.end(), is_alike)) {
    warnings.push_back(*warning);
  }
}

}  // namespace gpugauge
