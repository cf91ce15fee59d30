#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "gpugauge/random.hpp"

namespace gpugauge::exact {

/// Made-up e-mail addresses by index, such as "kqzv1207@example.org". The number makes each one
/// unique, so the only repeats are those asked for.
class Addresses {
 public:
  static constexpr std::size_t shortest_bytes = 15;
  static constexpr std::size_t longest_bytes = 35;
  using Scratch = std::array<char, longest_bytes>;

  /// `duplicates` is the share that repeat an earlier address.
  Addresses(std::uint64_t seed, double duplicates);

  /// The result lies in `scratch`.
  [[nodiscard]] std::string_view at(std::size_t index, Scratch& scratch) const;

 private:
  [[nodiscard]] std::size_t original_of(std::size_t index) const;

  double duplicates_;
  Random repeats_;
  Random sources_;
  Random spellings_;
};

}  // namespace gpugauge::exact
