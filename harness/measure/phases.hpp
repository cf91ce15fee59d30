#pragma once

#include "measure/procedure.hpp"
#include "measure/verifier.hpp"

/// The steps of one case in one round. Each throws WrongOutput, or whatever the work throws.
namespace gpugauge {

/// What the steps share.
struct CaseRun {
  DeviceProblem& problem;
  Device& device;
  const DeviceInfo info;
  const CaseSetting& setting;
  const Procedure& procedure;
  Result& result;
  Verifier verifier;
  /// Null unless the case is timed.
  std::unique_ptr<Sensors> sensors;
  BoundWork work{};
  /// Of the busy kernel before a sample, once the warm-up has found it.
  double lead_s = 0;
};

// calls.cpp

/// Binds the implementation to a placement, and loads the inputs. Returns how long `prepare` took.
double prepare_on(CaseRun& run, Placement& placement);
/// The same for a further placement, which leaves `run.work` as it is and takes its inputs.
BoundWork prepare_beside(CaseRun& run, Placement& placement);
/// Both check the output. `plain_call` returns how long the host took to enqueue it.
double plain_call(CaseRun& run);
Sample timed_call(CaseRun& run, double lead_s);

// window.cpp

/// Makes a call that is wrong if any of its work starts early or is never joined.
void check_window(CaseRun& run, double enqueue_s);
/// Whether such a call tells more than any other. On the host's clock it does not.
bool has_window(const CaseRun& run);

// transfers.cpp

/// Upload, work and download, on the host's clock.
void time_round_trip(CaseRun& run, Timing& timing);

// samples.cpp

/// Warms up and samples, and flags what casts doubt on the time.
void time_calls(CaseRun& run, Timing& timing);

// impossible.cpp

/// Throws if the work cannot have been done in this time, and flags what is only unlikely.
void require_possible(CaseRun& run, const Timing& timing);

// loop.cpp

/// Empty if the work can be called back to back, and else why not.
std::string why_no_loop(const CaseRun& run);
/// Adds the host's time to launch a call, and the time a call in a plain loop.
void time_loop(CaseRun& run, Timing& timing);

// energy.cpp

/// Calls the work back to back, and adds the card's power to the result, or why it has none.
void measure_energy(CaseRun& run);

// explain.cpp

/// Adds the kernels that a call launches to the result, or why it has none.
void explain_call(CaseRun& run);

// soak.cpp

/// Calls the work back to back, all over the card's memory, and checks every call.
void soak_card(CaseRun& run);

// replay.cpp

/// Finds answers that were kept from earlier calls. `timing` is null for an untimed case.
void try_second_input(CaseRun& run, const ProblemData& second, const Timing* timing);

}  // namespace gpugauge
