#include "addresses.hpp"

#include <algorithm>

namespace gpugauge::exact {

Addresses::Addresses(std::uint64_t seed, double duplicates)
    : duplicates_(duplicates), repeats_(seed, 0), sources_(seed, 1), spellings_(seed, 2) {}

/// Half of the repeats are of the record just before, or `hash-compare` would never find two equal.
std::size_t Addresses::original_of(std::size_t index) const {
  while (index > 0 && repeats_.unit(index) < duplicates_) {
    const std::uint64_t bits = sources_.bits(index);
    index = bits % 2 == 0 ? index - 1 : bits / 2 % index;
  }
  return index;
}

std::string_view Addresses::at(std::size_t index, Scratch& scratch) const {
  constexpr std::array<std::string_view, 3> domains = {"@example.com", "@example.net",
                                                       "@example.org"};
  constexpr std::size_t lengths = longest_bytes - shortest_bytes + 1;
  const std::size_t original = original_of(index);
  const std::uint64_t shape = spellings_.bits(2 * original);
  const std::string_view domain = domains[shape % domains.size()];
  const std::size_t wanted_bytes = shortest_bytes + shape / domains.size() % lengths;

  // Spelled from the end, since the letters fill what the number leaves.
  char* const end = scratch.data() + scratch.size();
  char* begin = std::copy_backward(domain.begin(), domain.end(), end);
  std::size_t number = original;
  do {
    *--begin = static_cast<char>('0' + number % 10);
    number /= 10;
  } while (number != 0);
  std::uint64_t letters = spellings_.bits(2 * original + 1);
  do {
    *--begin = static_cast<char>('a' + ((letters >> 32U) * 26 >> 32U));
    letters *= 0xD1342543DE82EF95;
  } while (begin > end - wanted_bytes);
  return {begin, end};
}

}  // namespace gpugauge::exact
