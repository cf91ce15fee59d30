#pragma once

#include "gpugauge/host.hpp"

namespace gpugauge {

/// Of the cores that this process may run on: how many there are, and how many others kept busy.
struct CoreUse {
  double cores = 1;
  double others = 0;
};

/// Watches the cores from construction on.
class HostLoad {
 public:
  HostLoad();
  /// `others` is 0 where the time was too short to tell.
  /// `own_processes` counts this one, and those of the run that do the same work beside it.
  /// `judge_cpu_s` is what the judge did for this one meanwhile.
  [[nodiscard]] CoreUse use(double own_processes, double judge_cpu_s) const;

 private:
  Stopwatch stopwatch_;
  double busy_s_;
  double own_s_;
};

}  // namespace gpugauge
