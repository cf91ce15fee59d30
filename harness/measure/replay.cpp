#include <fmt/core.h>

#include "measure/phases.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// One slow call may be noise, so a remembered answer must show on this many more inputs.
constexpr std::uint64_t confirming_inputs = 5;

double time_on(CaseRun& run, const ProblemData& inputs) {
  run.problem.load(*run.work.placement, inputs);
  const double time_s = timed_call(run, run.lead_s).device_s;
  run.verifier.conclude(run.work);
  return time_s;
}

}  // namespace

void try_second_input(CaseRun& run, const ProblemData& second, const Timing* timing) {
  if (timing == nullptr) {
    run.problem.load(*run.work.placement, second);
    plain_call(run);
    return;
  }
  const double usual_s = median(timing->rounds.front());
  double unseen_s = time_on(run, second);
  if (!suggests_memory(unseen_s, usual_s, run.info)) return;
  for (std::uint64_t number = 2; number < 2 + confirming_inputs; ++number) {
    const std::unique_ptr<ProblemData> unseen = run.problem.other_input(number);
    if (!unseen) return;
    // Twice, for code that remembers only its latest input.
    time_on(run, run.problem.data());
    const double seen_s = time_on(run, run.problem.data());
    unseen_s = std::min(unseen_s, time_on(run, *unseen));
    if (!suggests_memory(unseen_s, seen_s, run.info)) return;
  }
  run.result.warnings.push_back(
      {"remembers-input",
       fmt::format(
           "a call takes {:.1f} µs on an input that it has not seen, and {:.1f} µs on the usual "
           "one: does it keep answers from earlier calls?",
           unseen_s * 1e6, usual_s * 1e6)});
}

}  // namespace gpugauge
