#pragma once

#include <functional>

#include "fuzz/prober.hpp"

namespace gpugauge {

struct HuntOptions {
  double seconds = 30;
  /// The most that one problem may take.
  double timeout_s = 120;
  std::uint64_t seed = 1;
  std::optional<std::string> input{};
};

/// Searches for a problem on which each subject fails, and shrinks it. The subjects share the time.
/// `show` is told how far it is. Throws Interrupted, and the subjects then keep what was seen.
void hunt(const Catalog& catalog, Processes& processes, std::vector<Subject>& subjects,
          const HuntOptions& options, const std::function<void(const Subject&, double done)>& show);

}  // namespace gpugauge
