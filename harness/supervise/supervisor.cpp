#include "supervise/supervisor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "report/report_json.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {
namespace {

/// One checkout's part in one round of a case.
struct Attempt {
  Checkout* checkout;
  Runner* runner;
  std::size_t index;
  Procedure procedure{};
  std::vector<Candidate> candidates{};
  /// Nothing while it waits for its turn.
  std::optional<Result> result{};

  [[nodiscard]] const SelectedCase& each() const { return checkout->cases[index]; }
  [[nodiscard]] const std::optional<Result>& so_far() const { return checkout->live.result(index); }
};

/// A case on each checkout that has it.
using Attempts = std::vector<Attempt>;

const DeviceRecord& device_of(const Attempt& attempt) {
  return *std::ranges::find(attempt.checkout->live.header().devices, attempt.each().device,
                            &DeviceRecord::id);
}

class Supervisor {
 public:
  Supervisor(const Catalog& catalog, std::span<Checkout> checkouts, const RunOptions& options,
             Progress& progress)
      : checkouts_(checkouts),
        options_(options),
        settings_(checkouts.front().live.header().settings),
        progress_(progress) {
    runners_.reserve(checkouts.size());
    std::map<std::pair<std::string, std::string>, std::size_t> places;
    for (Checkout& checkout : checkouts) {
      Runner& runner = runners_.emplace_back(
          catalog, *checkout.processes, Patience{options.timeout_s, [this] { save_if_due(); }},
          [this, &checkout](const std::string& card) { return own_processes(checkout, card); });
      for (std::size_t i = 0; i < checkout.cases.size(); ++i) {
        const auto [place, is_new] =
            places.try_emplace({checkout.cases[i].name, checkout.cases[i].device}, cases_.size());
        if (is_new) cases_.emplace_back();
        cases_[place->second].push_back({&checkout, &runner, i});
      }
    }
    for (const Result& result : options.tuned) {
      if (result.config && result.status == Status::pass) tuned_.emplace(result.name, &result);
    }
  }

  void measure_missing_ceilings(DeviceFinder finder) {
    Checkout& own = checkouts_.front();
    for (DeviceRecord& device : own.live.header().devices) {
      const bool is_needed = std::ranges::any_of(own.cases, [&](const SelectedCase& each) {
        return is_timed(each) && each.device == device.id;
      });
      if (!is_needed || device.ceilings.copy_bytes_per_s) continue;
      try {
        device = finder.with_ceilings(device, 1 + judges_on(device.card));
      } catch (const WorkerFailure& failure) {
        progress_.note(fmt::format("no ceilings for {}: {}", device.id, failure.what()));
      }
      for (Checkout& other : checkouts_.subspan(1)) {
        std::ranges::replace_if(
            other.live.header().devices, [&](const auto& it) { return it.id == device.id; },
            device);
      }
    }
  }

  void run() {
    for (std::size_t round = 0; round < std::max(settings_.rounds, options_.max_rounds); ++round) {
      std::vector<Attempts> due;
      for (const Attempts& all : cases_) {
        if (Attempts some = due_in(round, all); !some.empty()) due.push_back(std::move(some));
      }
      if (due.empty()) continue;
      progress_.round_started(round, std::max(settings_.rounds, round + 1), due.size());
      if (!settings_.in_process) dismiss_workers();
      for (std::size_t done = 0; done < due.size(); ++done) {
        progress_.case_started(done, due[done].front().each());
        run_case(std::move(due[done]), round);
        save_if_due();
      }
    }
  }

  /// A profiler slows every later launch in its process, so this comes after all timing.
  void explain() {
    if (!settings_.explain) return;
    if (!settings_.in_process) dismiss_workers();
    for (const Attempts& all : cases_) {
      const Attempt& own = all.front();
      const std::optional<Result>& so_far = own.so_far();
      if (own.checkout != checkouts_.data() || !so_far || so_far->status != Status::pass) continue;
      own.checkout->live.add_kernels(
          own.index, own.runner->attempt(own.each(), {.timed = false,
                                                      .tries_second_input = false,
                                                      .config = so_far->config.value_or(Params{}),
                                                      .explains = true}));
      save_if_due();
    }
  }

  void soak(const Catalog& catalog) {
    if (options_.soak_s == 0) return;
    dismiss_workers();
    save_if_due();
    soak_cards(catalog, checkouts_.front(), options_, progress_);
  }

  void read_health() {
    for (DeviceRecord& device : checkouts_.front().live.header().devices) {
      if (device.health_before.empty()) continue;
      try {
        for (const DeviceRecord& now :
             parse_survey(runners_.front().ask(survey_request(device.backend))).devices) {
          if (now.id == device.id) device.health_after = now.health_before;
        }
      } catch (const WorkerFailure& failure) {
        progress_.note(fmt::format("no health counters for {}: {}", device.id, failure.what()));
      }
    }
  }

 private:
  [[nodiscard]] bool is_timed(const SelectedCase& each) const {
    return settings_.timing && each.timed;
  }

  /// Only a timed case that has passed so far runs again.
  [[nodiscard]] Attempts due_in(std::size_t round, Attempts attempts) const {
    std::erase_if(attempts, [round](const Attempt& attempt) {
      const std::optional<Result>& result = attempt.so_far();
      return result && (!result->time || result->time->rounds.size() != round);
    });
    const bool is_wanted =
        round < settings_.rounds ||
        (attempts.size() == 2 &&
         options_.needs_more_rounds(attempts[1].so_far().value(), attempts[0].so_far().value(),
                                    device_of(attempts[0]).ceilings.clock_tick_s.value_or(0)));
    return is_wanted ? attempts : Attempts{};
  }

  [[nodiscard]] std::size_t judges_on(const std::string& card) const {
    return std::ranges::count_if(
        checkouts_, [&](const Checkout& each) { return each.processes->judge_has_open(card); });
  }

  /// The other checkout's judge may be about to open the card, for the same reference.
  [[nodiscard]] std::size_t own_processes(const Checkout& asking, const std::string& card) const {
    return checkouts_.size() +
           (asking.processes->judge_has_open(card) ? checkouts_.size() : judges_on(card));
  }

  void save_if_due() {
    for (Checkout& checkout : checkouts_) checkout.live.save_if_due();
  }

  void dismiss_workers() {
    for (Runner& runner : runners_) runner.dismiss();
  }

  /// That of the same device, if the report has several.
  [[nodiscard]] std::optional<Params> tuned_config(const Case& each) const {
    std::optional<Params> config;
    for (auto [it, end] = tuned_.equal_range(each.name); it != end; ++it) {
      if (!config || it->second->device == each.device) config = it->second->config;
    }
    return config;
  }

  [[nodiscard]] Procedure procedure_for(const Attempt& attempt, std::size_t round) const {
    const std::optional<Result>& so_far = attempt.so_far();
    return {.timed = is_timed(attempt.each()),
            .device = device_of(attempt),
            .writes_artifacts =
                round == 0 && !attempt.checkout->processes->options().artifact_folder.empty(),
            .tries_second_input = round == 0,
            .config = so_far ? so_far->config : tuned_config(attempt.each()),
            .measures_energy = round == 0 && settings_.energy && is_timed(attempt.each())};
  }

  void begin(Attempt& attempt) {
    attempt.result = attempt.runner->begin(attempt.each(), attempt.procedure);
    if (!attempt.result || !asks_for_search(*attempt.result)) return;
    Result& searched = *attempt.result;
    search_candidates(*attempt.runner, attempt.procedure, searched, progress_);
    attempt.candidates = searched.candidates;
    attempt.procedure.config = searched.config;
    if (searched.config) attempt.result = attempt.runner->begin(attempt.each(), attempt.procedure);
  }

  /// Both checkouts take a sample while either wants one, in the order ABBA, which cancels a drift.
  static void take_turns(Attempts& attempts) {
    const auto is_waiting = [](const Attempt& attempt) { return !attempt.result; };
    while (std::ranges::any_of(attempts, is_waiting)) {
      const bool takes_sample = std::ranges::any_of(attempts, [](const Attempt& attempt) {
        return !attempt.result && attempt.runner->wants_more();
      });
      for (Attempt& attempt : attempts) {
        if (!attempt.result) attempt.result = attempt.runner->take_turn(takes_sample);
      }
      std::ranges::reverse(attempts);
    }
  }

  /// The failure stands whatever a second try shows, since a race must not pass by luck.
  void look_for_other_causes(const Attempt& attempt, Result& result) {
    const std::string previous = attempt.runner->previous_case();
    const bool has_not_begun = result.status == Status::error && !result.accuracy;
    const bool may_be_crowded =
        attempt.procedure.takes_turns && (has_not_begun || result.status == Status::skipped);
    const bool may_be_damaged = is_failure(result.status) && result.status != Status::timeout &&
                                !previous.empty() && !settings_.in_process;
    const bool has_no_winner = !result.candidates.empty() && !result.config;
    if (!(may_be_crowded || may_be_damaged) || has_no_winner ||
        result.message.starts_with(refusal)) {
      return;
    }
    Procedure procedure = attempt.procedure;
    procedure.writes_artifacts = false;
    dismiss_workers();
    const Result alone = attempt.runner->attempt(attempt.each(), procedure);
    dismiss_workers();
    if (alone.status != Status::pass && !asks_for_search(alone)) return;
    if (may_be_crowded) {
      throw BadInput(fmt::format(
          "--against: {} runs {} alone, but not in two processes at once, so it is in exclusive "
          "mode or has no room for both sides ({}). Run the sides one after the other, and compare "
          "their reports",
          result.device, result.name, result.message));
    }
    result.message = fmt::format(
        "passes alone, so either it fails only at times, or an earlier case damaged the process "
        "(the last was {}): {}",
        previous, result.message);
  }

  void run_case(Attempts attempts, std::size_t round) {
    // Who allocates first decides where the buffers lie.
    if (round % 2 == 1) std::ranges::reverse(attempts);
    for (Attempt& attempt : attempts) {
      attempt.procedure = procedure_for(attempt, round);
      attempt.procedure.takes_turns = attempts.size() == 2;
      begin(attempt);
    }
    take_turns(attempts);
    for (Attempt& attempt : attempts) {
      Result& result = attempt.result.value();
      result.config = attempt.procedure.config;
      result.candidates = attempt.candidates;
      result.title = attempt.each().title;
      look_for_other_causes(attempt, result);
      if (is_failure(result.status)) {
        progress_.note(fmt::format("{}: {} on {}{}: {}", name_of(result.status), result.name,
                                   result.device,
                                   attempt.checkout == checkouts_.data() ? "" : ", in the base",
                                   result.message.substr(0, result.message.find('\n'))));
      }
      attempt.checkout->live.add_round(attempt.index, std::move(result));
    }
  }

  std::span<Checkout> checkouts_;
  const RunOptions& options_;
  const Settings& settings_;
  Progress& progress_;
  std::vector<Runner> runners_;
  std::vector<Attempts> cases_;
  std::multimap<std::string, const Result*> tuned_;
};

}  // namespace

void run_cases(const Catalog& catalog, DeviceFinder finder, std::span<Checkout> checkouts,
               const RunOptions& options, Progress& progress) {
  Supervisor supervisor(catalog, checkouts, options, progress);
  supervisor.measure_missing_ceilings(std::move(finder));
  supervisor.run();
  supervisor.explain();
  supervisor.soak(catalog);
  supervisor.read_health();
}

}  // namespace gpugauge
