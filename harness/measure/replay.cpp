#include <fmt/core.h>

#include "measure/phases.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// One slow call may be noise, so a remembered answer must show on this many more inputs.
constexpr std::uint64_t confirming_inputs = 5;

/// Each call follows an upload of its own, so that all find the device alike.
double time_on(CaseRun& run, const ProblemData& inputs) {
  run.problem.load(*run.work.placement, inputs);
  return timed_call(run, run.lead_s).device_s;
}

/// The time of a later call on the same input, if the first was so much slower. One input may be
/// harder than another, but not than itself.
std::optional<double> quicker_repeat(CaseRun& run, const ProblemData& inputs, double first_s) {
  time_on(run, inputs);  // This one follows the wait for a verdict.
  const double repeat_s = time_on(run, inputs);
  return suggests_memory(first_s, repeat_s, run.info) ? std::optional(repeat_s) : std::nullopt;
}

void require_no_memory(CaseRun& run, const ProblemData& second, double usual_s) {
  double first_s = time_on(run, second);
  if (!suggests_memory(first_s, usual_s, run.info)) return;
  std::optional<double> repeat_s = quicker_repeat(run, second, first_s);
  for (std::uint64_t more = 1; more <= confirming_inputs && repeat_s; ++more) {
    const std::unique_ptr<ProblemData> unseen = run.problem.other_input(second_input + more);
    if (!unseen) return;
    time_on(run, run.problem.data());  // The device has idled while that was made.
    first_s = time_on(run, *unseen);
    repeat_s = quicker_repeat(run, *unseen, first_s);
  }
  if (!repeat_s) return;
  throw WrongOutput(fmt::format(
      "it remembers answers: on each of {} new inputs, its first call was far slower than its "
      "later ones, as {:.1f} µs against {:.1f} µs",
      confirming_inputs + 1, first_s * 1e6, *repeat_s * 1e6));
}

}  // namespace

void try_second_input(CaseRun& run, const ProblemData& second, const Timing* timing) {
  if (timing != nullptr) require_no_memory(run, second, median(timing->rounds.front()));
  // Work that is never joined may return an array of its own, which still holds the last answer.
  // That shows only when the input has just changed.
  run.problem.load(*run.work.placement, timing != nullptr ? run.problem.data() : second);
  check_window(run, run.lead_s / 3);
}

}  // namespace gpugauge
