// Settles 40-byte bets. There is one multiplication to 80 bytes moved, so the speed is bound by
// memory, and by whether each warp reads and writes whole sectors.

#pragma once

#include "common/tiles.hpp"
#include "thread_number.cuh"
#include "workloads/settle.hpp"

namespace gpugauge::settle {

__device__ inline Bet settled(const Bet& bet) {
  if (bet.is_win == 0) return {};
  return {bet.user_id, 0, 0, bet.odds * bet.credit, 0};
}

/// A thread a bet: each field's access is spread over 40 sectors a warp.
__global__ void settle_naive(const Bet* bets, std::size_t n, Bet* results) {
  const std::size_t i = thread_number();
  if (i < n) results[i] = settled(bets[i]);
}

/// A tile of bets comes into shared memory in coalesced 16-byte pieces, is settled there, and
/// leaves as it came. A stride of five 8-byte words meets no bank twice.
__global__ void __launch_bounds__(plan::settle_threads)
    settle_tuned(const Bet* __restrict__ bets, std::size_t n, Bet* __restrict__ results) {
  constexpr std::uint32_t tile_bets = plan::settle_tile_bets;
  constexpr std::uint32_t tile_pieces = tile_bets * sizeof(Bet) / sizeof(uint4);
  __shared__ union {
    Bet bets[tile_bets];
    uint4 pieces[tile_pieces];
  } tile;

  const std::size_t first = std::size_t{blockIdx.x} * tile_bets;
  if (n - first < tile_bets) {
    for (std::size_t i = first + threadIdx.x; i < n; i += plan::settle_threads) {
      results[i] = settled(bets[i]);
    }
    return;
  }
  const auto* from = reinterpret_cast<const uint4*>(bets + first) + threadIdx.x;
  auto* to = reinterpret_cast<uint4*>(results + first) + threadIdx.x;
#pragma unroll
  for (std::uint32_t k = 0; k < tile_pieces; k += plan::settle_threads) {
    tile.pieces[k + threadIdx.x] = from[k];
  }
  __syncthreads();
#pragma unroll
  for (std::uint32_t k = 0; k < tile_bets; k += plan::settle_threads) {
    tile.bets[k + threadIdx.x] = settled(tile.bets[k + threadIdx.x]);
  }
  __syncthreads();
#pragma unroll
  for (std::uint32_t k = 0; k < tile_pieces; k += plan::settle_threads) {
    to[k] = tile.pieces[k + threadIdx.x];
  }
}

}  // namespace gpugauge::settle
