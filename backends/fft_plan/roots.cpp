#include "fft_plan/roots.hpp"

#include <numbers>

namespace gpugauge::fft {

std::complex<long double> root_of_unity(std::size_t power, std::size_t order) {
  // The angle from the nearest quarter turn is small, which keeps its sine quick and accurate.
  const std::size_t quarters = 4 * (power % order);
  const std::size_t turns = (quarters + order / 2) / order;
  const long double angle =
      std::numbers::pi_v<long double> / 2 *
      (static_cast<long double>(quarters) - static_cast<long double>(turns * order)) /
      static_cast<long double>(order);
  std::complex<long double> root(std::cos(angle), -std::sin(angle));
  for (std::size_t turn = 0; turn < turns; ++turn) root = {root.imag(), -root.real()};
  return root;
}

}  // namespace gpugauge::fft
