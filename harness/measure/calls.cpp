#include "gpugauge/host.hpp"
#include "measure/phases.hpp"

namespace gpugauge {

namespace {

/// Returns how long `prepare` took.
double bind_work(CaseRun& run, BoundWork& work) {
  Placement& placement = *work.placement;
  const Params params = with_config(run.result.params, run.procedure.config.value_or(Params{}));
  const Implementation& implementation = run.setting.implementation;
  placement.poison_everything();
  placement.set_scratch(implementation.scratch ? implementation.scratch(params)
                                               : std::vector<BufferSpec>{});
  // Poison is no index, and a warm-up would die on it.
  const std::unique_ptr<ProblemData> stand_in =
      implementation.runs_in_setup ? run.problem.other_input(setup_input) : nullptr;
  if (stand_in) run.problem.load(placement, *stand_in);
  const std::vector<Buffer> buffers = placement.buffers_and_scratch();
  const Stopwatch stopwatch;
  work.prepared = implementation.prepare(run.device, params, buffers);
  run.device.finish();
  return stopwatch.elapsed_s();
}

}  // namespace

double prepare_on(CaseRun& run, Placement& placement) {
  // The old work goes first: an implementation may keep its state in globals.
  run.work = {&placement, {}};
  const double plan_s = bind_work(run, run.work);
  run.problem.load(placement, run.problem.data());
  return plan_s;
}

BoundWork prepare_beside(CaseRun& run, Placement& placement) {
  BoundWork work{&placement, {}};
  bind_work(run, work);
  if (run.setting.implementation.runs_in_setup) {
    run.problem.load(placement, run.problem.data());
  } else {
    placement.copy_inputs(*run.work.placement);
  }
  return work;
}

double plain_call(CaseRun& run) {
  run.work.placement->restore();
  run.device.finish();
  const Stopwatch stopwatch;
  run.work.prepared.work();
  const double enqueue_s = stopwatch.elapsed_s();
  run.device.finish();
  run.work.finish_call();
  run.verifier.check(run.work);
  return enqueue_s;
}

Sample timed_call(CaseRun& run, double lead_s) {
  // Outputs are poisoned before every sample, so that all calls look alike to the work.
  run.work.placement->restore();
  if (run.setting.settings.cache == Cache::cold) run.device.evict_cache();
  run.device.finish();
  Sample sample;
  if (run.work.prepared.is_host_timed) {
    const Stopwatch stopwatch;
    run.work.prepared.work();
    run.device.finish();
    sample.host_s = sample.device_s = stopwatch.elapsed_s();
  } else {
    sample = run.device.time(run.work.prepared.work, lead_s);
  }
  run.work.finish_call();
  run.verifier.check(run.work);
  return sample;
}

}  // namespace gpugauge
