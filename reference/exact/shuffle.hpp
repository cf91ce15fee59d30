#pragma once

#include <bit>
#include <cstdint>

#include "gpugauge/random.hpp"

namespace gpugauge::exact {

/// A random permutation of 0 … n − 1 by index, so that threads fill a map in any order. A Feistel
/// network permutes the next power of two, and is applied again until it lands below n.
class Shuffle {
 public:
  Shuffle(std::uint64_t n, Random random)
      : n_(n),
        low_bits_(static_cast<unsigned>(std::bit_width(n - 1)) / 2),
        high_bits_(static_cast<unsigned>(std::bit_width(n - 1)) - low_bits_),
        random_(random) {}

  [[nodiscard]] std::uint64_t operator()(std::uint64_t index) const {
    do {
      std::uint64_t low = last_bits(index, low_bits_);
      std::uint64_t high = index >> low_bits_;
      for (std::uint64_t round = 0; round < rounds; round += 2) {
        high ^= last_bits(random_.bits(low * rounds + round), high_bits_);
        low ^= last_bits(random_.bits(high * rounds + round + 1), low_bits_);
      }
      index = high << low_bits_ | low;
    } while (index >= n_);
    return index;
  }

 private:
  static constexpr std::uint64_t rounds = 4;

  static std::uint64_t last_bits(std::uint64_t value, unsigned count) {
    return value & ((std::uint64_t{1} << count) - 1);
  }

  std::uint64_t n_;
  unsigned low_bits_;
  unsigned high_bits_;
  Random random_;
};

}  // namespace gpugauge::exact
