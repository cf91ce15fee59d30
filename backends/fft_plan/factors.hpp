#pragma once

#include <cstddef>
#include <vector>

namespace gpugauge::fft {

/// A prime's butterfly costs its square; past this one Bluestein's algorithm takes over.
inline constexpr std::size_t largest_direct_prime = 31;

/// In rising order, with repeats. 1 has none.
std::vector<std::size_t> prime_factors(std::size_t n);

std::vector<std::size_t> divisors(std::size_t n);

/// What is left of n without its prime factors up to `largest_prime`.
std::size_t rough_part(std::size_t n, std::size_t largest_prime = largest_direct_prime);

/// The numbers from `least` to `most` that have no prime factor above 7, in rising order.
std::vector<std::size_t> smooth_numbers(std::size_t least, std::size_t most);

}  // namespace gpugauge::fft
