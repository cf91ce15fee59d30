#pragma once

#include <cstddef>

#include "workloads/digest.hpp"

/// What an implementation of `hash-compare` needs to know.
namespace gpugauge::hash_compare {

/// The records' bytes, end to end, then zeros up to and including the next whole 4-byte word.
inline constexpr std::size_t text_buffer = 0;
/// n + 1 `uint64_t`: record i is the text from offsets[i] up to offsets[i + 1].
inline constexpr std::size_t offsets_buffer = 1;
/// One `Digest` a record.
inline constexpr std::size_t digests_buffer = 2;
/// One `char` a record.
inline constexpr std::size_t relations_buffer = 3;

inline constexpr char no_previous = '-';

constexpr char relation(const Digest& previous, const Digest& current) {
  if (previous == current) return '=';
  return previous < current ? '<' : '>';
}

}  // namespace gpugauge::hash_compare
