#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "report/figures.hpp"
#include "supervise/protocol.hpp"
#include "supervise/runner.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t most_candidates = 10'000;
constexpr std::size_t compiled_together = 32;
/// Times the best so far: a candidate above the first is dropped after its warm-up, and those
/// within the second are timed again in full.
constexpr double clear_loser = 1.3;
constexpr double finalist = 1.1;
constexpr std::size_t most_finalists = 6;

/// Any other error means that it did not compile or launch, which is no fault in a candidate.
bool has_run_and_failed(const Candidate& candidate) {
  return is_failure(candidate.status) &&
         (candidate.status != Status::error || candidate.message.starts_with("it raised at "));
}

class Search {
 public:
  Search(Runner& runner, const Procedure& procedure, Result& result)
      : runner_(runner),
        procedure_{
            .timed = procedure.timed, .device = procedure.device, .tries_second_input = false},
        result_(result),
        candidates_(result.candidates) {}

  void try_all(Progress& progress) {
    double give_up_above_s = std::numeric_limits<double>::max();
    for (std::size_t i = 0, compiled = 0; i < candidates_.size(); ++i) {
      progress.candidate_started(i, candidates_.size());
      if (i == compiled || !runner_.has_worker()) compiled = precompile_from(i);
      measure(candidates_[i], give_up_above_s);
      if (const auto time_s = candidates_[i].time_s) {
        give_up_above_s = std::min(give_up_above_s, clear_loser * *time_s);
      }
    }
  }

  /// Finalists get every check, so one may fail and make room for the next.
  const Candidate* choose() {
    std::vector<Candidate*> passed;
    for (Candidate& candidate : candidates_) {
      if (candidate.status == Status::pass) passed.push_back(&candidate);
    }
    if (!procedure_.timed || passed.size() <= 1) return passed.empty() ? nullptr : passed.front();
    std::ranges::stable_sort(passed, {}, &Candidate::time_s);
    const Candidate* best = nullptr;
    double trial_limit_s = 0;
    std::size_t finalists = 0;
    for (Candidate* candidate : passed) {
      const double trial_s = candidate->time_s.value_or(0);
      if (best != nullptr && (trial_s > trial_limit_s || finalists == most_finalists)) break;
      measure(*candidate, std::nullopt);
      if (!candidate->time_s) continue;
      if (finalists++ == 0) trial_limit_s = finalist * trial_s;
      if (best == nullptr || candidate->time_s < best->time_s) best = candidate;
    }
    return best;
  }

 private:
  /// Returns where the batch ends.
  std::size_t precompile_from(std::size_t first) {
    const std::size_t end = std::min(first + compiled_together, candidates_.size());
    if (!can_precompile_) return end;
    std::vector<Params> configs;
    for (std::size_t i = first; i < end; ++i) configs.push_back(candidates_[i].config);
    try {
      runner_.ask(precompile_request(result_, configs));
    } catch (const WorkerFailure&) {
      // One of them brought the compiler down. Their trials will show which.
      can_precompile_ = false;
    }
    return end;
  }

  void measure(Candidate& candidate, std::optional<double> give_up_above_s) {
    procedure_.config = candidate.config;
    procedure_.give_up_above_s = give_up_above_s;
    const Result outcome = runner_.attempt(result_, procedure_);
    candidate = {candidate.config, outcome.status, outcome.message, time_of(outcome), outcome.plan};
    if (outcome.status == Status::error && outcome.accuracy) candidate.status = Status::crash;
  }

  Runner& runner_;
  Procedure procedure_;
  const Result& result_;
  std::vector<Candidate>& candidates_;
  bool can_precompile_ = true;
};

}  // namespace

void search_candidates(Runner& runner, const Procedure& procedure, Result& result,
                       Progress& progress) {
  if (result.candidates.size() > most_candidates) {
    result.status = Status::error;
    result.message = fmt::format(
        "{}it has {} candidates, and a search takes {} at most: offer "
        "fewer values, or tune a few tunables at a time",
        refusal, result.candidates.size(), most_candidates);
    result.candidates.clear();
    return;
  }
  Search search(runner, procedure, result);
  search.try_all(progress);
  if (const Candidate* winner = search.choose()) {
    result.config = winner->config;
    return;
  }
  const Candidate& worst = *std::ranges::max_element(result.candidates, {}, [](const auto& each) {
    return std::pair(has_run_and_failed(each), is_failure(each.status));
  });
  result.status = worst.status;
  result.message = fmt::format("none of its {} passed. With {}: {}",
                               counted(result.candidates.size(), "candidate"),
                               config_text(worst.config), worst.message);
}

std::vector<Result> failed_candidates(const Result& result) {
  std::vector<Result> failed;
  for (const Candidate& candidate : result.candidates) {
    if (!has_run_and_failed(candidate)) continue;
    std::string suffix = "[" + config_text(candidate.config) + "]";
    std::ranges::replace(suffix, '/', '_');
    Result& own = failed.emplace_back(Result{Case(result), candidate.status, candidate.message});
    own.name += suffix;
    own.impl += suffix;
    own.config = candidate.config;
    own.title = result.title;
  }
  return failed;
}

}  // namespace gpugauge
