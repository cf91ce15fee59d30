#pragma once

#include <complex>
#include <cstddef>
#include <vector>

namespace stockham {

/// A prime's butterfly costs its square; past this one Bluestein's algorithm takes over.
inline constexpr std::size_t largest_direct_prime = 31;
inline constexpr std::size_t largest_radix = 32;

constexpr std::size_t divide_up(std::size_t a, std::size_t b) { return (a + b - 1) / b; }
constexpr std::size_t round_up(std::size_t a, std::size_t b) { return divide_up(a, b) * b; }
constexpr double ratio(std::size_t a, std::size_t b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

inline std::size_t product(const std::vector<std::size_t>& factors) {
  std::size_t all = 1;
  for (const std::size_t factor : factors) all *= factor;
  return all;
}

/// In rising order, with repeats. 1 has none.
std::vector<std::size_t> prime_factors(std::size_t n);

std::vector<std::size_t> divisors(std::size_t n);

/// What is left of n without its prime factors up to `largest_prime`.
std::size_t rough_part(std::size_t n, std::size_t largest_prime = largest_direct_prime);

/// The numbers from `least` to `most` that have no prime factor above 7, in rising order.
std::vector<std::size_t> smooth_numbers(std::size_t least, std::size_t most);

/// exp(-2πi·power / order). Quarter turns are exact.
template <class Precise = long double>
std::complex<Precise> root_of_unity(std::size_t power, std::size_t order);

/// A plain Stockham transform, one prime at a time. `Precise` is double or long double.
template <class Precise>
void transform_on_host(std::vector<std::complex<Precise>>& values);

/// Bluestein's chirp, exp(-πi·j² / length).
std::complex<long double> chirp(std::size_t j, std::size_t length);

/// The spectrum of the conjugate chirp, wrapped round `padded_length` points, and divided by that.
/// Where its two sides would overlap, the negative one is kept whole, which serves the lower bins.
/// `Precise` is double or long double, and `padded_length` has only small prime factors.
template <class Precise>
std::vector<std::complex<Precise>> chirp_filter(std::size_t length, std::size_t padded_length);

}  // namespace stockham
