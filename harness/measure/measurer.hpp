#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/bench.hpp"
#include "measure/machine.hpp"
#include "measure/procedure.hpp"

namespace gpugauge {

/// What stays the same for all cases of a run.
struct MeasureOptions {
  std::vector<std::string> plugins{};
  /// The backends that a worker will be asked about.
  std::vector<std::string> backends{};
  std::uint64_t seed = 1;
  std::string input{};
  bool guard_zones = true;
};

/// Measures cases in one process. It keeps the latest problem and its buffers for the next case.
/// This is the one place where an exception becomes a Result.
class Measurer {
 public:
  Measurer(const Catalog& catalog, MeasureOptions options);

  Machine& machine() { return machine_; }

  /// Makes the case's inputs, reference and buffers. Its status is `pass` if the case can run.
  Result load(Result blank);

  /// Follows a `load` of the same case that passed.
  Result run(Result blank, const Procedure& procedure);

 private:
  const Catalog* catalog_;
  MeasureOptions options_;
  Machine machine_;
  std::string workload_;
  Params params_;
  /// What the host had free before the problem took its share.
  std::uint64_t host_bytes_ = 0;
  std::optional<ProblemData> data_;
  std::optional<Bench> bench_;
};

}  // namespace gpugauge
