#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>

#include "gpugauge/problem.hpp"

namespace gpugauge {

/// Fills outputs and guard zones before the work. It reads as NaN in every float type.
inline constexpr std::uint32_t poison_word = 0x7FF77FA5;

/// Whether a value of half a word, or of whole words, was never written.
template <class T>
bool is_poison(const T& value) {
  if constexpr (sizeof(T) == 2) {
    std::uint16_t half = 0;
    std::memcpy(&half, &value, sizeof(half));
    return half == (poison_word & 0xFFFFU) || half == poison_word >> 16U;
  } else if constexpr (sizeof(T) % sizeof(poison_word) != 0) {
    return false;
  } else {
    const auto* bytes = reinterpret_cast<const unsigned char*>(&value);
    for (std::size_t offset = 0; offset < sizeof(T); offset += sizeof(poison_word)) {
      if (std::memcmp(bytes + offset, &poison_word, sizeof(poison_word)) != 0) return false;
    }
    return true;
  }
}

/// The exact check: `found[i]` must equal `expected(i)`. `describe` turns an element into text.
/// It uses all cores in a module that is built with OpenMP.
template <class T, class Expected, class Describe>
Verdict check_exact(const std::string& name, std::span<const T> found, Expected expected,
                    Describe describe) {
  std::size_t mismatches = 0;
  std::size_t first = found.size();
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : mismatches) reduction(min : first) if (found.size() > 65536)
#endif
  for (std::size_t i = 0; i < found.size(); ++i) {
    if (!(found[i] == expected(i))) {
      ++mismatches;
      first = std::min(first, i);
    }
  }
  Verdict verdict{.accuracy = {.metric = "mismatches", .error = static_cast<double>(mismatches)}};
  if (mismatches != 0) {
    verdict.fault = name + "[" + std::to_string(first) + "]: expected " +
                    describe(expected(first)) + ", found " +
                    (is_poison(found[first]) ? "it unwritten" : describe(found[first])) + " (" +
                    std::to_string(mismatches) + " of " + std::to_string(found.size()) + " differ)";
  }
  return verdict;
}

/// The exact check for plain numbers.
template <class T, class Expected>
Verdict check_exact(const std::string& name, std::span<const T> found, Expected expected) {
  return check_exact(name, found, expected, [](T value) { return std::to_string(value); });
}

}  // namespace gpugauge
