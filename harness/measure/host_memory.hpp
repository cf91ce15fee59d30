#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "gpugauge/host.hpp"
#include "gpugauge/problem.hpp"

namespace gpugauge {

/// What this process can still take: the kernel's estimate, or its control group's limit if less.
std::uint64_t available_host_bytes();

/// Both use all cores.
void copy_bytes(ConstBytes from, Bytes to);
std::optional<std::size_t> first_difference(ConstBytes a, ConstBytes b);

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
  [[nodiscard]] CoreUse use(double own_processes) const;

 private:
  Stopwatch stopwatch_;
  double busy_s_;
  double own_s_;
};

}  // namespace gpugauge
