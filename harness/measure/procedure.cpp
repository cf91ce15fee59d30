#include "measure/procedure.hpp"

#include <fmt/format.h>

#include "measure/phases.hpp"
#include "measure/warnings.hpp"

namespace gpugauge {
namespace {

constexpr double trial_budget_s = 0.02;

std::string arrays_text(const std::vector<BufferSpec>& specs) {
  std::vector<std::string> each;
  for (const BufferSpec& spec : specs) {
    each.push_back(
        spec.type && !spec.shape.empty()
            ? fmt::format("{} {}[{}]", spec.name, spec.type->name, fmt::join(spec.shape, ","))
            : fmt::format("{} of {} bytes", spec.name, spec.size_bytes));
    if (!spec.strides.empty()) each.back() += fmt::format(" by ({})", fmt::join(spec.strides, ","));
  }
  return fmt::format("{}", fmt::join(each, ", "));
}

bool offers_candidates(CaseRun& run) {
  const Prepared& prepared = run.work.prepared;
  std::vector<Candidate>& candidates = run.result.candidates;
  if (prepared.work &&
      (run.procedure.config || !(run.setting.is_users || run.setting.settings.tune))) {
    return false;
  }
  if (!prepared.work && prepared.alternatives.empty()) {
    throw std::logic_error("prepare returned no work");
  }
  if (prepared.work && !prepared.alternatives.empty()) candidates.emplace_back();
  for (const Params& config : prepared.alternatives) candidates.push_back({config});
  return !candidates.empty();
}

void run_trial(CaseRun& run, double give_up_above_s) {
  plain_call(run);
  if (run.procedure.timed) {
    const auto call = [&](double lead_s) { return timed_call(run, lead_s); };
    const WarmUp warm = warm_up(call);
    run.result.time = {{warm.device_s > give_up_above_s
                            ? std::vector{warm.device_s}
                            : column(take_samples(call, warm.lead_s, {.budget_s = trial_budget_s}),
                                     &Sample::device_s)}};
  }
  run.verifier.check_surroundings(*run.work.placement);
}

void run_in_full(CaseRun& run, Timing timing) {
  const Procedure& procedure = run.procedure;
  check_window(run, plain_call(run));
  if (procedure.timed && run.info.needs_transfers) time_round_trip(run, timing);
  if (procedure.timed) {
    time_calls(run, timing);
    time_loop(run, timing);
  }
  if (procedure.measures_energy) measure_energy(run);
  run.verifier.check_surroundings(*run.work.placement);
  const ProblemData* second = run.setting.second;
  if (procedure.tries_second_input) run.result.second_input = second != nullptr;
  if (second != nullptr) try_second_input(run, *second, procedure.timed ? &timing : nullptr);
  if (!procedure.timed) return;
  require_possible(run, timing);
  run.result.time = timing;
}

}  // namespace

void measure_case(DeviceProblem& problem, const CaseSetting& setting, const Procedure& procedure,
                  Result& result) {
  Device& device = problem.device();
  CaseRun run{problem,
              device,
              device.describe(),
              setting,
              procedure,
              result,
              Verifier(problem, result, procedure.writes_artifacts ? artifact_stem(result) : ""),
              procedure.timed ? device.sensors() : nullptr};
  result.work = with_type(problem.data().work, problem.data().specs);
  if (setting.is_users) result.arrays = arrays_text(problem.data().specs);
  // These two allocate. A machine with no room for that skips the case, which has not failed.
  if (procedure.timed && setting.settings.cache == Cache::cold) device.evict_cache();
  const double locking_s =
      procedure.timed && run.info.needs_transfers ? problem.staging().locking_s : 0;

  const double plan_s = prepare_on(run, problem.placement(0));
  if (offers_candidates(run)) return;
  result.plan = run.work.prepared.plan;
  result.scratch_bytes = run.work.prepared.scratch_bytes;
  if (procedure.give_up_above_s) {
    run_trial(run, *procedure.give_up_above_s);
  } else if (procedure.explains) {
    explain_call(run);
  } else if (procedure.soak_s > 0) {
    soak_card(run);
  } else {
    run_in_full(run, {.setup_s = plan_s + locking_s,
                      .plan_s = plan_s,
                      .host_timed = run.work.prepared.is_host_timed});
  }
  result.status = Status::pass;
}

}  // namespace gpugauge
