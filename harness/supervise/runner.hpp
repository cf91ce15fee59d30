#pragma once

#include "supervise/processes.hpp"

namespace gpugauge {

/// How a run tells the user where it is.
class Progress {
 public:
  virtual ~Progress() = default;
  virtual void round_started(std::size_t round, std::size_t rounds, std::size_t case_count) = 0;
  virtual void case_started(std::size_t cases_done, const Case& each) = 0;
  virtual void candidate_started(std::size_t candidates_done, std::size_t count) = 0;
  virtual void note(const std::string& text) = 0;
};

/// Runs cases in a worker, which it starts when one is needed and replaces after a failure.
/// Its functions throw Interrupted.
class Runner {
 public:
  /// How many of the run's processes may have this card open, once a case's problem is made.
  using CountProcesses = std::function<std::size_t(const std::string& card)>;

  Runner(const Catalog& catalog, Processes& processes, Patience patience,
         CountProcesses count_processes = {});

  /// For work of the harness's own. Throws WorkerFailure.
  std::string ask(const std::string& request);
  void dismiss();
  void set_timeout(double timeout_s) { patience_.timeout_s = timeout_s; }
  [[nodiscard]] bool has_worker() const { return static_cast<bool>(worker_); }

  /// Both return nothing while the case waits for its next turn.
  std::optional<Result> begin(const Case& each, Procedure procedure);
  std::optional<Result> take_turn(bool takes_sample);
  [[nodiscard]] bool wants_more() const { return wants_more_; }

  /// The whole case, without turns.
  Result attempt(const Case& each, Procedure procedure);

  /// The case that this worker ran before the latest, if any.
  [[nodiscard]] const std::string& previous_case() const { return previous_case_; }

 private:
  std::string ask(const std::string& request, double timeout_s);
  std::optional<Result> outcome_of(const std::string& request, double timeout_s);

  const Catalog* catalog_;
  Processes* processes_;
  Patience patience_;
  CountProcesses count_processes_;
  Worker worker_;
  Case current_;
  std::string previous_case_;
  bool is_trial_on_gpu_ = false;
  bool is_trial_ = false;
  bool wants_more_ = false;
};

/// Tries each of `result.candidates`, and fills in what became of it. The winner becomes
/// `result.config`. If there is none, the result gets a status and a message that say why.
void search_candidates(Runner& runner, const Procedure& procedure, Result& result,
                       Progress& progress);

/// The candidates that ran and failed, each as a case of its own.
std::vector<Result> failed_candidates(const Result& result);

}  // namespace gpugauge
