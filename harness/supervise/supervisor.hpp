#pragma once

#include <string>
#include <vector>

#include "catalog/cases.hpp"
#include "supervise/live_report.hpp"
#include "supervise/runner.hpp"

namespace gpugauge {

/// One version of the user's code, and its report. `run --against` has two, the base second.
struct Checkout {
  std::vector<SelectedCase> cases;
  std::unique_ptr<Processes> processes;
  LiveReport live;
};

struct RunOptions {
  double timeout_s = 120;
  double soak_s = 0;
  /// The results of `--tuned-from`.
  std::vector<Result> tuned{};
  /// With two checkouts, rounds are added, up to this many, for the cases that need them.
  std::size_t max_rounds = 0;
  std::function<bool(const Result& base, const Result& next, double tick_s)> needs_more_rounds{};
};

/// Finds devices and measures their ceilings. A worker asks the drivers, so that one that crashes
/// or hangs costs only its own backend. It runs no case, so that no probe can bias a time.
class DeviceFinder {
 public:
  /// `device_flags`, the values of --device, spare the drivers that they rule out.
  DeviceFinder(const Catalog& catalog, const ProcessOptions& options,
               const std::vector<std::string>& device_flags);

  /// Every device, GPUs first, and all that is unavailable.
  Survey survey();
  /// Throws WorkerFailure.
  DeviceRecord with_ceilings(const DeviceRecord& device, std::size_t own_processes);

 private:
  const Catalog* catalog_;
  std::vector<Backend> backends_;
  std::unique_ptr<Processes> processes_;
  Runner runner_;
};

/// Soaks all cards at once, each with the cases that have passed on it, one after the other. Throws
/// Interrupted, once the report has what was seen.
void soak_cards(const Catalog& catalog, Checkout& checkout, const RunOptions& options,
                Progress& progress);

/// Runs every round that the reports still lack, each in a fresh worker. Two checkouts take turns,
/// sample by sample. Throws Interrupted, or BadInput when the run cannot go on.
void run_cases(const Catalog& catalog, DeviceFinder finder, std::span<Checkout> checkouts,
               const RunOptions& options, Progress& progress);

}  // namespace gpugauge
