#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/device_problem.hpp"
#include "measure/machine.hpp"
#include "measure/procedure.hpp"

namespace gpugauge {

/// Opens the message of a case whose workload cannot be used as it is written.
inline constexpr std::string_view refusal = "refused: ";

/// Measures cases in one process. It keeps the latest problem and its buffers for the next case.
/// This is the one place where an exception becomes a Result.
class Measurer {
 public:
  /// Without a `machine`, it opens the devices itself.
  Measurer(const Catalog& catalog, Settings settings, JudgeClient::Ask ask_judge,
           std::shared_ptr<Machine> machine = {});

  [[nodiscard]] const Catalog& catalog() const { return *catalog_; }
  Machine& machine() { return *machine_; }

  /// Gets the case's inputs from the judge, and makes its buffers. Returns its result if it cannot
  /// run.
  std::optional<Result> load(const Case& each, bool with_second_input);

  /// Follows a `load` of the same case that returned nothing.
  Result run(const Case& each, const Procedure& procedure, const WaitForTurn& wait_for_turn = {});

  /// Compiles candidates on all cores. Their failures are left for their trials to find.
  void precompile(const Case& each, const std::vector<Params>& configs);

 private:
  const Catalog* catalog_;
  Settings settings_;
  JudgeClient judge_;
  std::shared_ptr<Machine> machine_;
  std::optional<DeviceProblem> problem_;
  /// Once it has been asked for: the second input, or null.
  std::optional<std::unique_ptr<ProblemData>> second_;
};

}  // namespace gpugauge
