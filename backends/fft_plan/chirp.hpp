#pragma once

#include <complex>
#include <cstddef>
#include <vector>

/// The constants of Bluestein's algorithm, in more precision than the device's.
namespace gpugauge::fft {

/// exp(-πi·j² / length).
std::complex<long double> chirp(std::size_t j, std::size_t length);

/// The spectrum of the conjugate chirp, wrapped round `padded_length` points, and divided by that.
/// `Precise` is double or long double, and `padded_length` has only small prime factors.
template <class Precise>
std::vector<std::complex<Precise>> chirp_filter(std::size_t length, std::size_t padded_length);

}  // namespace gpugauge::fft
