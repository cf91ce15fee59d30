#include <algorithm>

#include "measure/phases.hpp"

namespace gpugauge {
namespace {

/// The busy kernel of the call that tests the window: long enough for stray work to get ahead.
constexpr double least_window_lead_s = 3e-3;
constexpr double most_window_lead_s = 30e-3;

/// The inputs arrive only behind a busy kernel, and the digest follows the work at once. So work
/// that starts early reads poison, and work that is never joined has not finished.
void fenced_call(CaseRun& run, double lead_s) {
  const Enqueue bring_inputs = run.work.placement->withhold_inputs();
  run.device.keep_busy(lead_s);
  bring_inputs();
  run.work.call();
  run.verifier.check(run.work);
}

template <class Call>
std::string fault_in(const Call& call) {
  try {
    call();
    return "";
  } catch (const OutsideWindow&) {
    throw;
  } catch (const WrongOutput& wrong) {
    return wrong.what();
  }
}

}  // namespace

bool has_window(const CaseRun& run) {
  return run.info.needs_transfers && !run.work.prepared.is_host_timed;
}

void check_window(CaseRun& run, double enqueue_s) {
  if (!has_window(run)) {
    plain_call(run);
    return;
  }
  const auto fenced = [&] {
    fenced_call(run, std::clamp(3 * enqueue_s, least_window_lead_s, most_window_lead_s));
  };
  const std::string fault = fault_in(fenced);
  if (fault.empty()) return;
  // A race, or work that is right only once, fails here too, but not only and always here.
  if (fault_in([&] { plain_call(run); }).empty() && !fault_in(fenced).empty()) {
    throw OutsideWindow(run.device,
                        "it did not wait for what was enqueued before it, and so missed its input");
  }
  throw WrongOutput(fault);
}

}  // namespace gpugauge
