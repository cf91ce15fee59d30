#include <algorithm>

#include "gpugauge/host.hpp"
#include "measure/phases.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

constexpr double loop_length_s = 0.008;
constexpr std::size_t most_loops = 3;
constexpr std::size_t most_calls_a_loop = 2000;
/// So few calls fill no queue, which would make the host wait for the device.
constexpr std::size_t calls_a_burst = 4;

struct LoopTimes {
  double enqueue_s;
  double loop_s;
};

LoopTimes run_loop(CaseRun& run, std::size_t calls) {
  const Prepared& prepared = run.work.prepared;
  run.device.finish();
  const Stopwatch stopwatch;
  if (prepared.repeat) {
    prepared.repeat(calls);
  } else {
    for (std::size_t call = 0; call < calls; ++call) prepared.work();
  }
  const double enqueue_s = stopwatch.elapsed_s();
  run.device.finish();
  const auto count = static_cast<double>(calls);
  return {enqueue_s / count, stopwatch.elapsed_s() / count};
}

}  // namespace

std::string why_no_loop(const CaseRun& run) {
  const bool changes_input = std::ranges::any_of(
      run.problem.data().specs, [](const BufferSpec& spec) { return needs_restoring(spec.role); });
  if (changes_input) return "the work may overwrite its input, so it cannot be called back to back";
  const Prepared& prepared = run.work.prepared;
  return prepared.after && !prepared.repeat ? "each call needs the step that follows it" : "";
}

void time_loop(CaseRun& run, Timing& timing) {
  if (!why_no_loop(run).empty()) return;
  run.work.placement->restore();
  const bool is_slow = median(timing.rounds.front()) > loop_length_s;
  const LoopTimes burst = run_loop(run, is_slow ? 2 : calls_a_burst);
  const auto calls =
      std::min(static_cast<std::size_t>(loop_length_s / burst.loop_s), most_calls_a_loop);
  double enqueue_s = burst.enqueue_s;
  std::vector<double> loops_s;
  for (std::size_t loop = 0; loop < most_loops && !is_slow; ++loop) {
    const LoopTimes times = run_loop(run, std::max(calls, calls_a_burst));
    enqueue_s = std::min(enqueue_s, times.enqueue_s);
    loops_s.push_back(times.loop_s);
  }
  const double loop_s = is_slow ? burst.loop_s : median(std::move(loops_s));
  run.work.finish_call();
  run.verifier.check(run.work);
  // Code that finds its answer in place may skip the work, and then the loop says nothing.
  if (check_ceilings(loop_s, run.result, run.work.placement->buffers(),
                     run.procedure.device.ceilings, run.info)) {
    return;
  }
  timing.enqueue_s = enqueue_s;
  timing.loop_rounds_s = {loop_s};
}

}  // namespace gpugauge
