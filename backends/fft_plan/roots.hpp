#pragma once

#include <complex>
#include <cstddef>

namespace gpugauge::fft {

/// exp(-2πi·power / order). Quarter turns are exact.
std::complex<long double> root_of_unity(std::size_t power, std::size_t order);

}  // namespace gpugauge::fft
