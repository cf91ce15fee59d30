#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/bench.hpp"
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
  Measurer(const Catalog& catalog, MeasureOptions options, std::shared_ptr<Machine> machine = {});

  [[nodiscard]] const Catalog& catalog() const { return *catalog_; }
  Machine& machine() { return *machine_; }

  /// Makes the case's inputs, reference and buffers. Returns its result if it cannot run.
  std::optional<Result> load(const Case& each, bool with_second_input);

  /// Follows a `load` of the same case that returned nothing.
  Result run(const Case& each, const Procedure& procedure, const WaitForTurn& wait_for_turn = {});

  /// Compiles candidates on all cores. Their failures are left for their trials to find.
  void precompile(const Case& each, const std::vector<Params>& configs);

 private:
  [[nodiscard]] std::unique_ptr<ProblemData> second_input() const;

  const Catalog* catalog_;
  MeasureOptions options_;
  std::shared_ptr<Machine> machine_;
  std::string workload_;
  Params params_;
  /// What the host had free before the problem took its share.
  std::uint64_t host_bytes_ = 0;
  std::optional<ProblemData> data_;
  /// Once it has been looked for: the second input, or null.
  std::optional<std::unique_ptr<ProblemData>> second_;
  std::optional<Bench> bench_;
};

}  // namespace gpugauge
