#pragma once

#include <cstddef>
#include <cstdint>

#include "workloads/digest.hpp"

/// What an implementation of `hash-tree` needs to know. n is below 2^31.
namespace gpugauge::hash_tree {

/// n `Digest`s, from least to greatest.
inline constexpr std::size_t sorted_buffer = 0;
/// n `Digest`s to look up.
inline constexpr std::size_t queries_buffer = 1;
/// n `int32_t`: the rank of the first digest that equals the query, or `absent`.
inline constexpr std::size_t answers_buffer = 2;

inline constexpr std::int32_t absent = -1;

}  // namespace gpugauge::hash_tree
