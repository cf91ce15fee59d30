#pragma once

#include <algorithm>
#include <cstdint>

/// How the tuned kernels cut up their work. No block needs more than 256 threads or 32 KiB of
/// shared memory, which OpenCL GPUs of every make offer.
namespace gpugauge::plan {

inline constexpr std::uint32_t block_threads = 256;

/// A block draws a strip of the Julia picture this wide, and 8 × `julia_rows` high.
inline constexpr std::uint32_t julia_strip_width = 32;
inline constexpr std::uint32_t julia_first_burst = 8;
inline constexpr std::uint32_t julia_burst = 16;

/// The pixels that one thread draws. Short blocks are bound by the rate at which they start, and
/// long ones leave a small picture with too few to share out.
constexpr std::int32_t julia_rows(std::int32_t size) { return std::clamp(size / 500, 1, 8); }

/// The elements that one thread of a gather or a direct scatter has in flight.
inline constexpr std::uint32_t mapped_items = 4;

/// A block settles this many bets, a thread for each 16 bytes of every other one.
inline constexpr std::uint32_t settle_threads = 128;
inline constexpr std::uint32_t settle_tile_bets = 2 * settle_threads;

}  // namespace gpugauge::plan
