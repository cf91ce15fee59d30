#include "numbers.hpp"

#include <algorithm>
#include <numbers>

namespace stockham {

std::vector<std::size_t> prime_factors(std::size_t n) {
  std::vector<std::size_t> primes;
  for (std::size_t prime = 2; prime * prime <= n; ++prime) {
    for (; n % prime == 0; n /= prime) primes.push_back(prime);
  }
  if (n > 1) primes.push_back(n);
  return primes;
}

std::vector<std::size_t> divisors(std::size_t n) {
  std::vector<std::size_t> all;
  for (std::size_t small = 1; small * small <= n; ++small) {
    if (n % small != 0) continue;
    all.push_back(small);
    if (small * small != n) all.push_back(n / small);
  }
  std::sort(all.begin(), all.end());
  return all;
}

std::size_t rough_part(std::size_t n, std::size_t largest_prime) {
  for (std::size_t factor = 2; factor <= largest_prime; ++factor) {
    while (n % factor == 0) n /= factor;
  }
  return n;
}

std::vector<std::size_t> smooth_numbers(std::size_t least, std::size_t most) {
  std::vector<std::size_t> numbers{1};
  for (const std::size_t prime : {2, 3, 5, 7}) {
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      if (numbers[i] * prime <= most) numbers.push_back(numbers[i] * prime);
    }
  }
  std::erase_if(numbers, [least](std::size_t number) { return number < least; });
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

template <class Precise>
std::complex<Precise> root_of_unity(std::size_t power, std::size_t order) {
  // The angle from the nearest quarter turn is small, which keeps its sine quick and accurate.
  const std::size_t quarters = 4 * (power % order);
  const std::size_t turns = (quarters + order / 2) / order;
  const Precise angle = std::numbers::pi_v<Precise> / 2 *
                        (static_cast<Precise>(quarters) - static_cast<Precise>(turns * order)) /
                        static_cast<Precise>(order);
  std::complex<Precise> root(std::cos(angle), -std::sin(angle));
  for (std::size_t turn = 0; turn < turns; ++turn) root = {root.imag(), -root.real()};
  return root;
}

template std::complex<double> root_of_unity(std::size_t, std::size_t);
template std::complex<long double> root_of_unity(std::size_t, std::size_t);

namespace {

constexpr std::size_t least_parallel_points = 1U << 15U;

/// std::complex's own product calls a library routine to handle infinities.
template <class Precise>
std::complex<Precise> times(std::complex<Precise> a, std::complex<Precise> b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// Every root of one order, as products of a coarse and a fine one: sines are slow.
template <class Precise>
std::vector<std::complex<Precise>> all_roots(std::size_t order) {
  constexpr std::size_t fine_count = 256;
  std::vector<std::complex<long double>> fine(fine_count);
  for (std::size_t i = 0; i < fine_count; ++i) fine[i] = root_of_unity(i, order);
  std::vector<std::complex<Precise>> roots(order);
#pragma omp parallel for if (order > least_parallel_points)
  for (std::size_t begin = 0; begin < order; begin += fine_count) {
    const std::complex<long double> coarse = root_of_unity(begin, order);
    for (std::size_t i = 0; i < std::min(fine_count, order - begin); ++i) {
      roots[begin + i] = std::complex<Precise>(times(coarse, fine[i]));
    }
  }
  return roots;
}

}  // namespace

template <class Precise>
void transform_on_host(std::vector<std::complex<Precise>>& values) {
  const std::size_t size = values.size();
  const std::vector<std::complex<Precise>> roots = all_roots<Precise>(size);
  std::vector<std::complex<Precise>> next(size);
  std::size_t done = 1;
  for (const std::size_t radix : prime_factors(size)) {
    const std::size_t rest = size / done / radix;
#pragma omp parallel for collapse(2) if (size > least_parallel_points)
    for (std::size_t k = 0; k < done; ++k) {
      for (std::size_t m = 0; m < rest; ++m) {
        for (std::size_t bin = k; bin < done * radix; bin += done) {
          std::complex<Precise> sum = values[k * radix * rest + m];
          for (std::size_t j = 1, power = bin * rest; j < radix; ++j, power += bin * rest) {
            if (power >= size) power -= size;
            sum += times(values[(k * radix + j) * rest + m], roots[power]);
          }
          next[bin * rest + m] = sum;
        }
      }
    }
    values.swap(next);
    done *= radix;
  }
}

template void transform_on_host(std::vector<std::complex<double>>&);
template void transform_on_host(std::vector<std::complex<long double>>&);

std::complex<long double> chirp(std::size_t j, std::size_t length) {
  return root_of_unity(static_cast<std::size_t>(__uint128_t{j} * j % (__uint128_t{length} * 2)),
                       2 * length);
}

template <class Precise>
std::vector<std::complex<Precise>> chirp_filter(std::size_t length, std::size_t padded_length) {
  std::vector<std::complex<Precise>> filter(padded_length);
#pragma omp parallel for if (length > least_parallel_points)
  for (std::size_t j = 0; j < length; ++j) {
    const std::complex<Precise> value(std::conj(chirp(j, length)) /
                                      static_cast<long double>(padded_length));
    filter[(padded_length - j) % padded_length] = value;
    if (j + length <= padded_length) filter[j] = value;
  }
  transform_on_host(filter);
  return filter;
}

template std::vector<std::complex<double>> chirp_filter(std::size_t, std::size_t);
template std::vector<std::complex<long double>> chirp_filter(std::size_t, std::size_t);

}  // namespace stockham
