#pragma once

#include <string>

#include "gpugauge/module.hpp"
#include "measure/device_problem.hpp"
#include "measure/sampling.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// What differs from one round of a case to another.
struct Procedure {
  bool timed = true;
  /// With its ceilings, and any doubt about its clock.
  DeviceRecord device{};
  bool writes_artifacts = false;
  bool tries_second_input = true;
  /// The tunables. Without them, an implementation with alternatives may ask for a search.
  std::optional<Params> config{};
  /// Makes it a trial of one candidate: verified, and timed briefly unless it is slower than this.
  std::optional<double> give_up_above_s{};
  bool takes_turns = false;
  bool measures_energy = false;
  /// How many of the run's own processes may have the card open.
  std::size_t own_processes = 1;
  /// Lists the kernels that a call launches, in place of all else.
  bool explains = false;
  /// Soaks the card for so long, in place of all else. It takes a turn every second.
  double soak_s = 0;
};

/// Comes before each sample of a case that takes turns with another process. It is told whether
/// this side wants more samples, and returns whether to take one.
using WaitForTurn = std::function<bool(bool wants_more)>;

/// What a worker adds to the supervisor's procedure.
struct CaseSetting {
  const Catalog& catalog;
  const Implementation& implementation;
  const Settings& settings;
  /// The problem on another input, or null.
  const ProblemData* second;
  /// It is a plug-in's or a bench file's, whose alternatives are always searched.
  bool is_users;
  WaitForTurn wait_for_turn;
};

/// The problem's parameters, and the tunables.
Params with_config(Params params, const Params& config);

/// Whether the case was not measured, because its `candidates` must be searched first.
bool asks_for_search(const Result& result);

/// One case in one round, as docs/method.md describes it. It fills in `result`, and throws
/// WrongOutput or whatever the implementation throws.
void measure_case(DeviceProblem& problem, const CaseSetting& setting, const Procedure& procedure,
                  Result& result);

/// Fills in the record's ceilings, state and warnings.
void measure_ceilings(Device& device, std::span<const MatrixProbe> matrix_probes,
                      std::size_t own_processes, DeviceRecord& record);

}  // namespace gpugauge
