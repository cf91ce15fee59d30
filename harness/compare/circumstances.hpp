#pragma once

#include <string>

#include "compare/pairing.hpp"

/// What may have changed between two results of one case, besides the implementation.
namespace gpugauge {

/// The output of `before` that is the one at this position in `after`. Null if there is none.
const OutputAccuracy* partner_of(const Accuracy& before, const Accuracy& after,
                                 std::size_t position);

/// How the arrays or the right answer changed. Empty if they did not, or the reports cannot tell.
std::string problem_change(const Pair& pair, const Report& base, const Report& next);

/// Whether the same code must give the same error in both: nothing differs that moves a rounding.
bool rounds_alike(const Pair& pair, const Report& base, const Report& next);

struct MachineChange {
  /// How many times slower it may have made the new side.
  double factor = 1;
  std::string cause{};
};

/// For a CPU, which shares its cores with whatever else the host runs.
MachineChange machine_slowdown(const Result& before, const Report& base, const Result& after,
                               const Report& next);

}  // namespace gpugauge
