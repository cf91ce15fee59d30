#pragma once

#include <cstdint>

/// How the tuned kernels cut up their work. No block needs more than 256 threads or 32 KiB of
/// shared memory, which OpenCL GPUs of every make offer.
namespace gpugauge::plan {

inline constexpr std::uint32_t block_threads = 256;

/// The elements that one thread of a gather or a direct scatter has in flight.
inline constexpr std::uint32_t mapped_items = 4;

/// Two bets are five pieces of 16 bytes, so that is a thread's share of a tile.
inline constexpr std::uint32_t settle_threads = 64;
inline constexpr std::uint32_t settle_tile_bets = 2 * settle_threads;

}  // namespace gpugauge::plan
