#include "fft_plan/factors.hpp"

#include <algorithm>

namespace gpugauge::fft {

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

}  // namespace gpugauge::fft
