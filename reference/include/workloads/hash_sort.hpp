#pragma once

#include <cstddef>

#include "workloads/digest.hpp"

/// What an implementation of `hash-sort` needs to know. n is below 2^31.
namespace gpugauge::hash_sort {

/// n `Digest`s.
inline constexpr std::size_t digests_buffer = 0;
/// n `uint32_t`: the indices of the digests from least to greatest, equal ones by rising index.
inline constexpr std::size_t order_buffer = 1;

}  // namespace gpugauge::hash_sort
