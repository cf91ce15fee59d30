#include "supervise/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/report_json.hpp"
#include "supervise/protocol.hpp"
#include "supervise/worker.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// A short --timeout is meant for implementations, not for opening a driver or making a reference.
constexpr double min_harness_timeout_s = 60;

class Supervisor {
 public:
  Supervisor(const Catalog& catalog, const std::vector<SelectedCase>& cases,
             const RunOptions& options, LiveReport& live, Progress& progress)
      : catalog_(catalog),
        cases_(cases),
        options_(options),
        settings_(live.header().settings),
        live_(live),
        progress_(progress) {}

  void run() {
    for (std::size_t round = 0; round < settings_.rounds; ++round) {
      std::vector<std::size_t> due;
      for (std::size_t i = 0; i < cases_.size(); ++i) {
        if (lacks_round(i, round)) due.push_back(i);
      }
      if (due.empty()) continue;
      progress_.round_started(round, settings_.rounds, due.size());
      if (!settings_.in_process) dismiss_worker();
      measure_missing_ceilings();
      for (std::size_t done = 0; done < due.size(); ++done) {
        progress_.case_started(done, cases_[due[done]]);
        live_.add_round(due[done], run_case(cases_[due[done]], round));
        live_.save_if_due();
      }
    }
  }

 private:
  [[nodiscard]] bool is_timed(const SelectedCase& each) const {
    return settings_.timing && each.timed;
  }

  /// Only a timed case that has passed so far runs again.
  [[nodiscard]] bool lacks_round(std::size_t index, std::size_t round) const {
    const std::optional<Result>& result = live_.result(index);
    return !result || (result->time && result->time->rounds.size() <= round);
  }

  std::string ask(const std::string& request, double timeout_s) {
    if (!worker_) {
      worker_ = settings_.in_process
                    ? start_worker_in_process(catalog_, options_.measure)
                    : start_worker_process(options_.measure, [this] { live_.save_if_due(); });
    }
    return worker_->ask(request, timeout_s);
  }

  void dismiss_worker() {
    worker_.reset();
    previous_case_.clear();
  }

  [[nodiscard]] double harness_timeout_s() const {
    return std::max(options_.timeout_s, min_harness_timeout_s);
  }

  void measure_missing_ceilings() {
    for (DeviceRecord& device : live_.header().devices) {
      const bool is_needed = std::any_of(
          cases_.begin(), cases_.end(),
          [&](const SelectedCase& each) { return is_timed(each) && each.device == device.id; });
      if (!is_needed || device.ceilings.copy_bytes_per_s) continue;
      try {
        device = parse_survey(ask(ceilings_request(device), harness_timeout_s())).devices.at(0);
      } catch (const WorkerFailure& failure) {
        progress_.note(fmt::format("no ceilings for {}: {}", device.id, failure.what()));
        dismiss_worker();
      }
    }
  }

  [[nodiscard]] Procedure procedure_for(const SelectedCase& each, std::size_t round) const {
    Procedure procedure{.timed = is_timed(each),
                        .writes_artifacts = round == 0 && !options_.measure.artifact_folder.empty(),
                        .tries_second_input = round == 0};
    for (const DeviceRecord& device : live_.header().devices) {
      if (device.id == each.device) procedure.device = device;
    }
    return procedure;
  }

  /// Nothing where the worker is ready for more.
  std::optional<Result> outcome_of(const std::string& request, double timeout_s, const Case& each) {
    try {
      const std::string reply = ask(request, timeout_s);
      return reply == ready_reply ? std::nullopt : std::optional(parse_result(reply));
    } catch (const WorkerFailure& failure) {
      return Result{each, failure.status, failure.what()};
    }
  }

  Result attempt(const Case& each, const Procedure& procedure) {
    const std::optional<Result> early =
        outcome_of(load_request(each, procedure), harness_timeout_s(), each);
    Result result =
        early ? *early : outcome_of(run_request(each, procedure), options_.timeout_s, each).value();
    if (early && is_failure(result.status)) {
      result.message = "before the implementation ran: " + result.message;
    }
    // A fault can poison a context or the heap, and the next case must not be blamed for that.
    if (is_failure(result.status)) dismiss_worker();
    return result;
  }

  Result run_case(const SelectedCase& each, std::size_t round) {
    const std::string previous = std::exchange(previous_case_, each.name);
    Procedure procedure = procedure_for(each, round);
    Result result = attempt(each, procedure);
    if (!is_failure(result.status)) return result;

    // A case that passed can leave damage too. The failure stands whatever the second try shows,
    // since a race must not pass by luck.
    if (!previous.empty() && result.status != Status::timeout && !settings_.in_process) {
      procedure.writes_artifacts = false;
      if (attempt(each, procedure).status == Status::pass) {
        result.message = fmt::format(
            "passes alone, so either it fails only at times, or an earlier case damaged the "
            "process (the last was {}): {}",
            previous, result.message);
      }
      dismiss_worker();
    }
    progress_.note(fmt::format("{}: {} on {}: {}", name_of(result.status), result.name,
                               result.device, result.message));
    return result;
  }

  const Catalog& catalog_;
  const std::vector<SelectedCase>& cases_;
  const RunOptions& options_;
  const Settings& settings_;
  LiveReport& live_;
  Progress& progress_;
  std::unique_ptr<Worker> worker_;
  /// The last case that this worker ran, if any.
  std::string previous_case_;
};

}  // namespace

void run_cases(const Catalog& catalog, const std::vector<SelectedCase>& cases,
               const RunOptions& options, LiveReport& live, Progress& progress) {
  Supervisor(catalog, cases, options, live, progress).run();
}

}  // namespace gpugauge
