#include "measure/procedure.hpp"

#include <fmt/core.h>

#include "gpugauge/host.hpp"
#include "measure/energy.hpp"
#include "measure/verifier.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t max_round_trips = 7;
constexpr double round_trip_budget_s = 0.05;
constexpr double trial_budget_s = 0.02;

/// The busy kernel of the call that tests the window: long enough for stray work to get ahead.
constexpr double least_window_lead_s = 3e-3;
constexpr double most_window_lead_s = 30e-3;

/// Where a buffer lies moves a GPU's time by about 0.2 µs, which only short cases feel.
constexpr double short_case_s = 25e-6;
constexpr std::size_t max_placements = 16;
constexpr std::size_t samples_per_placement = 6;
/// Each placement needs a `prepare` of its own, which some libraries take seconds over.
constexpr double placing_budget_s = 0.25;
constexpr double slowest_repeated_plan_s = 2;

/// One slow call may be noise, so a remembered answer must show on this many more inputs.
constexpr std::uint64_t confirming_inputs = 5;

class CaseRun {
 public:
  CaseRun(Bench& bench, const CaseSetting& setting, const Procedure& procedure, Result& result)
      : bench_(bench),
        device_(bench.device()),
        info_(device_.describe()),
        card_(procedure.timed ? Card::of(info_) : std::nullopt),
        setting_(setting),
        params_(with_config(result.params, procedure.config.value_or(Params{}))),
        is_cold_(setting.options.settings.cache == Cache::cold),
        procedure_(procedure),
        result_(result),
        verifier_(bench, result,
                  procedure.writes_artifacts
                      ? artifact_stem(setting.options.artifact_folder, result)
                      : "") {}

  void run() {
    result_.work = with_type(bench_.data().problem->work(), bench_.data().specs);
    // The first eviction allocates. A device with no room for that skips the case, which has not
    // failed.
    if (procedure_.timed && is_cold_) device_.evict_cache();
    const double plan_s = prepare_on(bench_.placement(0));
    if (offers_candidates()) return;
    result_.plan = work_.prepared.plan;
    result_.scratch_bytes = work_.prepared.scratch_bytes;
    if (procedure_.give_up_above_s) return run_trial(*procedure_.give_up_above_s);

    const double enqueue_s = plain_call();
    check_window(std::clamp(3 * enqueue_s, least_window_lead_s, most_window_lead_s));
    Timing timing{.setup_s = plan_s + bench_.locking_s(),
                  .plan_s = plan_s,
                  .host_timed = work_.prepared.is_host_timed};
    if (procedure_.timed) time_calls(timing);
    if (procedure_.measures_energy) {
      measure_energy(device_, card_, procedure_.device.ceilings, work_, verifier_, result_);
    }
    verifier_.check_surroundings(*work_.placement);
    if (procedure_.tries_second_input) result_.second_input = setting_.second != nullptr;
    if (setting_.second != nullptr) try_second_input(*setting_.second, timing);

    if (procedure_.timed) result_.time = timing;
    result_.status = Status::pass;
  }

 private:
  bool offers_candidates() {
    const Prepared& prepared = work_.prepared;
    if (prepared.work && (procedure_.config || !setting_.is_tuned)) return false;
    if (!prepared.work && prepared.alternatives.empty()) {
      throw std::logic_error("prepare returned no work");
    }
    if (prepared.work && !prepared.alternatives.empty()) result_.candidates.emplace_back();
    for (const Params& config : prepared.alternatives) result_.candidates.push_back({config});
    return !result_.candidates.empty();
  }

  void run_trial(double give_up_above_s) {
    verifier_.shorten_budget();
    plain_call();
    if (procedure_.timed) {
      const auto call = [this](double lead_s) { return timed_call(lead_s); };
      const WarmUp warm = warm_up(call);
      result_.time = {{warm.device_s > give_up_above_s
                           ? std::vector{warm.device_s}
                           : column(take_samples(call, warm.lead_s, {.budget_s = trial_budget_s}),
                                    &Sample::device_s)}};
      verifier_.conclude(work_);
    }
    verifier_.check_surroundings(*work_.placement);
    result_.status = Status::pass;
  }

  /// Returns how long `prepare` took. The old work goes first: an implementation may keep its state
  /// in globals.
  double prepare_on(Placement& placement) {
    work_ = {&placement, {}};
    placement.poison_everything();
    const Stopwatch stopwatch;
    work_.prepared = setting_.implementation.prepare(device_, params_, placement.buffers());
    device_.finish();
    const double plan_s = stopwatch.elapsed_s();
    verifier_.load(placement, bench_.data());
    return plan_s;
  }

  /// Returns how long the host took to enqueue it.
  double plain_call() {
    work_.placement->restore();
    device_.finish();
    const Stopwatch stopwatch;
    work_.prepared.work();
    const double enqueue_s = stopwatch.elapsed_s();
    device_.finish();
    work_.finish_call();
    verifier_.check(work_);
    return enqueue_s;
  }

  /// The inputs arrive only behind a busy kernel, and the digest follows the work at once. So work
  /// that starts early reads poison, and work that is never joined has not finished.
  void fenced_call(double lead_s) {
    const Enqueue bring_inputs = work_.placement->withhold_inputs();
    device_.keep_busy(lead_s);
    bring_inputs();
    work_.call();
    verifier_.check(work_);
  }

  void check_window(double lead_s) {
    if (!info_.needs_transfers || work_.prepared.is_host_timed) {
      plain_call();
      return;
    }
    const auto fault_in = [](const auto& call) -> std::string {
      try {
        call();
        return "";
      } catch (const OutsideWindow&) {
        throw;
      } catch (const WrongOutput& wrong) {
        return wrong.what();
      }
    };
    const std::string fault = fault_in([&] { fenced_call(lead_s); });
    if (fault.empty()) return;
    // A race, or work that is right only once, fails here too, but not only and always here.
    if (fault_in([&] { plain_call(); }).empty() &&
        !fault_in([&] { fenced_call(lead_s); }).empty()) {
      throw OutsideWindow(
          result_.backend,
          "it did not wait for what was enqueued before it, and so missed its input");
    }
    throw WrongOutput(fault);
  }

  /// Outputs are poisoned before every sample, so that all calls look alike to the work.
  Sample timed_call(double lead_s) {
    work_.placement->restore();
    if (is_cold_) device_.evict_cache();
    device_.finish();
    Sample sample;
    if (work_.prepared.is_host_timed) {
      const Stopwatch stopwatch;
      work_.prepared.work();
      device_.finish();
      sample.host_s = sample.device_s = stopwatch.elapsed_s();
    } else {
      sample = device_.time(work_.prepared.work, lead_s);
    }
    work_.finish_call();
    verifier_.check_within_budget(work_);
    return sample;
  }

  /// Upload, work and download on the host's clock.
  void time_round_trip(Timing& timing) {
    std::vector<double> uploads_s;
    std::vector<double> downloads_s;
    std::vector<double> totals_s;
    Placement& placement = *work_.placement;
    const Stopwatch budget;
    do {
      placement.restore();
      uploads_s.push_back(bench_.upload(placement));
      const Stopwatch stopwatch;
      work_.call();
      device_.finish();
      downloads_s.push_back(bench_.download(placement));
      totals_s.push_back(uploads_s.back() + stopwatch.elapsed_s());
      verifier_.check_within_budget(work_);
    } while (totals_s.size() < max_round_trips && budget.elapsed_s() < round_trip_budget_s);
    timing.upload_s = median(uploads_s);
    timing.download_s = median(downloads_s);
    timing.end_to_end_s = median(totals_s);
    timing.end_to_end_rounds_s = {median(totals_s)};
  }

  /// Returns whether there was time and room to move the work to this placement.
  bool move_to(std::size_t index, double lead_s) {
    if (placing_s_ > placing_budget_s) return false;
    const Stopwatch stopwatch;
    Placement* next = nullptr;
    try {
      next = &bench_.placement(index);
    } catch (const OutOfMemory&) {
      return false;
    }
    verifier_.check_surroundings(*work_.placement);
    placing_s_ += prepare_on(*next);
    timed_call(lead_s);  // A first call may load code, and finds no cache warm.
    idle_s_ += stopwatch.elapsed_s();
    return true;
  }

  std::vector<Sample> sample(double lead_s, bool rotates) {
    bool has_been_round = false;
    const auto goes_on = [&](std::size_t taken, bool is_enough) {
      if (rotates && taken != 0 && taken % samples_per_placement == 0) {
        has_been_round = taken == max_placements * samples_per_placement;
        rotates = !has_been_round && move_to(taken / samples_per_placement, lead_s);
      }
      const bool wants_more = rotates || !(is_enough || has_been_round);
      if (!procedure_.takes_turns) return wants_more;
      const Stopwatch stopwatch;
      const bool takes_one = setting_.wait_for_turn(wants_more);
      idle_s_ += stopwatch.elapsed_s();
      return takes_one;
    };
    return take_samples(
        [this](double lead) { return timed_call(lead); }, lead_s,
        {.goes_on = goes_on, .excused_s = [this] { return verifier_.verifying_s() + idle_s_; }});
  }

  [[nodiscard]] std::optional<Warning> check_sharing() const {
    return card_ ? card_->check_sharing(procedure_.own_processes) : std::nullopt;
  }

  void time_calls(Timing& timing) {
    add_warning(result_.warnings, check_sharing());
    if (info_.needs_transfers) time_round_trip(timing);
    const HostLoad load;
    const WarmUp warm = warm_up([this](double lead_s) { return timed_call(lead_s); });
    lead_s_ = warm.lead_s;
    std::vector<Sample> samples =
        sample(warm.lead_s, info_.type == DeviceType::gpu && warm.device_s < short_case_s &&
                                timing.plan_s < slowest_repeated_plan_s);
    verifier_.conclude(work_);

    const std::optional<Warning> busy_host =
        check_host_load(load.use(procedure_.takes_turns ? 2 : 1), samples, info_);
    const std::optional<Warning> clocks =
        reconcile_clocks(samples, info_, procedure_.device.warnings, busy_host.has_value());
    timing.rounds = {column(samples, &Sample::device_s)};
    const double median_s = median(timing.rounds.front());
    if (!info_.needs_transfers) timing.end_to_end_s = median_s;
    for (const auto& warning : {clocks, busy_host,
                                check_ceilings(median_s, result_, work_.placement->buffers(),
                                               procedure_.device.ceilings, info_),
                                check_clock_rate(samples, warm, info_), check_sharing()}) {
      add_warning(result_.warnings, warning);
    }
  }

  double time_on(const ProblemData& inputs) {
    verifier_.load(*work_.placement, inputs);
    const double time_s = timed_call(lead_s_).device_s;
    verifier_.conclude(work_);
    return time_s;
  }

  void try_second_input(const ProblemData& second, const Timing& timing) {
    if (!procedure_.timed) {
      verifier_.load(*work_.placement, second);
      plain_call();
      return;
    }
    const double usual_s = median(timing.rounds.front());
    double unseen_s = time_on(second);
    if (!suggests_memory(unseen_s, usual_s, info_)) return;
    for (std::uint64_t number = 2; number < 2 + confirming_inputs; ++number) {
      const std::unique_ptr<ProblemData> unseen = bench_.data().other_input(number);
      if (!unseen) return;
      // Twice, for code that remembers only its latest input.
      time_on(bench_.data());
      const double seen_s = time_on(bench_.data());
      unseen_s = std::min(unseen_s, time_on(*unseen));
      if (!suggests_memory(unseen_s, seen_s, info_)) return;
    }
    result_.warnings.push_back(
        {"remembers-input",
         fmt::format(
             "a call takes {:.1f} µs on an input that it has not seen, and {:.1f} µs on the usual "
             "one: does it keep answers from earlier calls?",
             unseen_s * 1e6, usual_s * 1e6)});
  }

  Bench& bench_;
  Device& device_;
  const DeviceInfo info_;
  const std::optional<Card> card_;
  const CaseSetting& setting_;
  const Params params_;
  const bool is_cold_;
  const Procedure& procedure_;
  Result& result_;
  Verifier verifier_;
  BoundWork work_{};
  /// Spent in `prepare` for other placements.
  double placing_s_ = 0;
  /// Spent between samples: on moving to a placement, and on waiting for a turn.
  double idle_s_ = 0;
  double lead_s_ = 0;
};

}  // namespace

void measure_case(Bench& bench, const CaseSetting& setting, const Procedure& procedure,
                  Result& result) {
  CaseRun(bench, setting, procedure, result).run();
}

}  // namespace gpugauge
