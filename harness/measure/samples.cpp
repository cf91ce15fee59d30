#include <random>

#include "gpugauge/host.hpp"
#include "measure/phases.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// Where a buffer lies moves a GPU's time by about 0.2 µs, which only short cases feel.
constexpr double short_case_s = 25e-6;
constexpr std::size_t max_placements = 16;
constexpr std::size_t samples_per_placement = 6;
/// Each placement needs a `prepare` of its own, which some libraries take seconds over.
constexpr double placing_budget_s = 0.25;
constexpr double slowest_repeated_plan_s = 2;

/// For work that never repeats its bits: judging so long does not count against the sampling.
constexpr double verifying_budget_s = 0.5;

/// Tests of the window lie at random among the samples, so that code cannot be honest for them
/// alone. They thin out in a long round.
bool is_window_due(std::size_t taken) {
  static std::minstd_rand draws(std::random_device{}());
  return std::bernoulli_distribution(std::min(0.3, 6 / static_cast<double>(taken + 1)))(draws);
}

/// Returns whether there was time and room to move the work to this placement.
bool move_to(CaseRun& run, std::size_t index, double& placing_s) {
  if (placing_s > placing_budget_s) return false;
  Placement* next = nullptr;
  try {
    next = &run.problem.placement(index);
  } catch (const OutOfMemory&) {
    return false;
  }
  run.verifier.check_surroundings(*run.work.placement);
  placing_s += prepare_on(run, *next);
  timed_call(run, run.lead_s);  // A first call may load code, and finds no cache warm.
  return true;
}

std::vector<Sample> sample(CaseRun& run, bool rotates) {
  bool has_been_round = false;
  double placing_s = 0;
  double between_s = 0;
  const auto verifying_s = [&run, before_s = run.verifier.verifying_s()] {
    return run.verifier.verifying_s() - before_s;
  };
  const auto goes_on = [&](std::size_t taken, bool is_enough) {
    const Stopwatch stopwatch;
    rotates = rotates && verifying_s() < verifying_budget_s;
    if (rotates && taken != 0 && taken % samples_per_placement == 0) {
      has_been_round = taken == max_placements * samples_per_placement;
      rotates = !has_been_round && move_to(run, taken / samples_per_placement, placing_s);
    }
    const bool wants_more = rotates || !(is_enough || has_been_round);
    if (has_window(run) && (!wants_more || is_window_due(taken))) check_window(run, run.lead_s / 3);
    const bool takes_one =
        run.procedure.takes_turns ? run.setting.wait_for_turn(wants_more) : wants_more;
    between_s += stopwatch.elapsed_s();
    return takes_one;
  };
  const auto excused_s = [&] { return std::min(verifying_s(), verifying_budget_s) + between_s; };
  return take_samples([&](double lead_s) { return timed_call(run, lead_s); }, run.lead_s,
                      {.goes_on = goes_on, .excused_s = excused_s});
}

}  // namespace

void time_calls(CaseRun& run, Timing& timing) {
  const Procedure& procedure = run.procedure;
  std::vector<Warning>& warnings = run.result.warnings;
  add_warning(warnings, check_sharing(run.sensors.get(), procedure.own_processes));
  const HostLoad load;
  const double judge_before_s = run.problem.judge().cpu_s();
  const WarmUp warm = warm_up([&](double lead_s) { return timed_call(run, lead_s); });
  run.lead_s = warm.lead_s;
  std::vector<Sample> samples =
      sample(run, run.info.type == DeviceType::gpu && warm.device_s < short_case_s &&
                      timing.plan_s < slowest_repeated_plan_s);

  const CoreUse use =
      load.use(procedure.takes_turns ? 2 : 1, run.problem.judge().cpu_s() - judge_before_s);
  const std::optional<Warning> busy_host = check_host_load(use, samples, run.info);
  if (busy_host) run.result.metrics["others_share"] = use.others / use.cores;
  const auto [clock, clock_doubt] =
      reconcile_clocks(samples, run.info, procedure.device.warnings, busy_host.has_value());
  timing.clock = has_window(run) ? clock : Clock::host;
  timing.rounds = {column(samples, &Sample::device_s)};
  if (!run.info.needs_transfers) timing.end_to_end_s = median(timing.rounds.front());
  for (const auto& warning : {clock_doubt, busy_host, check_clock_rate(samples, warm, run.info),
                              check_sharing(run.sensors.get(), procedure.own_processes)}) {
    add_warning(warnings, warning);
  }
}

}  // namespace gpugauge
