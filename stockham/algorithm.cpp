#include "algorithm.hpp"

// The table of algorithms. Of two schedules with the same estimate, the earlier one's wins.
#define STOCKHAM_ALGORITHMS(ADD) \
  ADD(mixed_radix)               \
  ADD(two_axes)                  \
  ADD(round_trip)                \
  ADD(bluestein)                 \
  ADD(rader)

#define STOCKHAM_DECLARE(name)           \
  namespace stockham::algorithms::name { \
  extern const Algorithm algorithm;      \
  }
STOCKHAM_ALGORITHMS(STOCKHAM_DECLARE)

std::span<const stockham::Algorithm* const> stockham::all_algorithms() {
#define STOCKHAM_ADDRESS(name) &algorithms::name::algorithm,
  static constexpr std::array table{STOCKHAM_ALGORITHMS(STOCKHAM_ADDRESS)};
  return table;
}
