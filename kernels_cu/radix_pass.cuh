// One stable pass of a radix sort. An entry is a key, which starts as a digest's top 32 bits, and
// the digest's index. The first kernel counts each tile's digits, the second sums the counts, and
// the third lines a tile up in shared memory, so that it leaves in runs. Blocks never wait for each
// other, and a pass is bound by memory bandwidth.

#pragma once

#include "partition.cuh"
#include "workloads/hash_sort.hpp"

namespace gpugauge::hash_sort {

using std::uint32_t;

constexpr uint32_t block_warps = block_threads / 32;
constexpr uint32_t digit_bits = 8;
constexpr uint32_t tile_items = 12;
/// Buckets of distinct digests fit a tile with room to spare for repeats.
constexpr uint32_t tile_size = tile_items * block_threads;

/// Its value is the index.
using Prefixed = Entry<uint32_t>;

/// Up to `digit_bits` of a key. Thread d of a block keeps the count of digit d.
struct Digit {
  uint32_t shift;
  uint32_t mask;

  __device__ uint32_t of(uint32_t key) const { return key >> shift & mask; }
};

/// A block's shared memory, which the steps of a kernel use in turn.
struct Stage {
  union {
    Prefixed lined_up[tile_size];
    struct {
      uint32_t words[tile_size];
      uint32_t indices[tile_size];
    } bucket;
  };
  union {
    struct {
      std::uint16_t counts[block_warps][block_threads];
      uint32_t displacements[block_threads];
    } digits;
    struct {
      uint32_t heads[tile_size / 32];
      std::uint16_t joints[tile_size];
    } runs;
  };
};
__shared__ Stage stage;

/// The entry that a thread holds as item k of `items`. A warp's entries are consecutive.
__device__ inline uint32_t held(uint32_t k, uint32_t items) {
  return (threadIdx.x / 32 * items + k) * 32 + threadIdx.x % 32;
}

__device__ inline uint32_t earlier_lanes() { return (1U << threadIdx.x % 32) - 1; }

/// Written in C++, each bit takes three instructions; this way, one tests four bits.
__device__ inline bool has_bit(uint32_t value, uint32_t bit) {
  asm("and.b32 %0, %0, %1;" : "+r"(value) : "r"(1U << bit));
  return value != 0;
}

/// The lanes that have the same digit. For each four bits, lane v finds those with v there.
template <uint32_t bits>
__device__ uint32_t lanes_with(uint32_t digit) {
  uint32_t peers = ~0U;
#pragma unroll
  for (uint32_t low = 0; low < bits; low += 4) {
    uint32_t lanes = ~0U;
#pragma unroll
    for (uint32_t bit = 0; bit < 4 && low + bit < bits; ++bit) {
      const uint32_t flip = (threadIdx.x >> bit & 1U) - 1;
      lanes &= __ballot_sync(~0U, has_bit(digit >> low, bit)) ^ flip;
    }
    peers &= __shfl_sync(~0U, lanes, digit >> low);
  }
  return peers;
}

struct Span {
  uint32_t begin;
  uint32_t size;
};

/// Calls `place(k, i)` for each of a thread's keys, with its place in a stable order
/// by digit. Returns the places of the digit that the thread counts.
template <uint32_t bits, uint32_t items, class Place>
__device__ Span line_up(const uint32_t (&keys)[items], Digit digit, Place place) {
  std::uint16_t* const counts = stage.digits.counts[threadIdx.x / 32];
#pragma unroll
  for (uint32_t d = 0; d < block_threads; d += 32) counts[d + threadIdx.x % 32] = 0;
  __syncwarp();
  uint32_t ranks[items];
#pragma unroll
  for (uint32_t k = 0; k < items; ++k) {
    const uint32_t own = digit.of(keys[k]);
    const uint32_t peers = lanes_with<bits>(own);
    ranks[k] = counts[own] + __popc(peers & earlier_lanes());
    __syncwarp();
    if ((peers & ~1U << threadIdx.x % 32) == 0) counts[own] = ranks[k] + 1;
    __syncwarp();
  }
  __syncthreads();

  Span span{0, 0};
#pragma unroll
  for (const auto& row : stage.digits.counts) span.size += row[threadIdx.x];
  uint32_t total;
  span.begin = sum_before(span.size, total);
  uint32_t start = span.begin;
#pragma unroll
  for (auto& row : stage.digits.counts) {
    const uint32_t count = row[threadIdx.x];
    row[threadIdx.x] = start;
    start += count;
  }
  __syncthreads();

#pragma unroll
  for (uint32_t k = 0; k < items; ++k) ranks[k] += counts[digit.of(keys[k])];
#pragma unroll
  for (uint32_t k = 0; k < items; ++k) place(k, ranks[k]);
  return span;
}

__device__ inline Prefixed entry_at(const Prefixed* entries, uint32_t) { return *entries; }
/// Before the first pass, a key's place is its index.
__device__ inline Prefixed entry_at(const uint32_t* keys, uint32_t i) { return {*keys, i}; }

/// Calls `put(i, entry)` for the first tile of `span`, with i rising from what `reserve(count)`
/// gives the thread that counts the entry's digit. A barrier must lie between two calls.
template <uint32_t bits, class From, class Reserve, class Put>
__device__ void deal_tile(const From* from, Span span, Digit digit, Reserve reserve, Put put) {
  uint32_t keys[tile_items];
  uint32_t indices[tile_items];
  const uint32_t first = span.begin + held(0, tile_items);
  const auto load = [&](uint32_t k) {
    const Prefixed entry = entry_at(from + first + 32 * k, first + 32 * k);
    keys[k] = entry.key;
    indices[k] = entry.value;
  };
  // With a test on each load of a full tile, the compiler has it wait for one key after another.
  if (span.size >= tile_size) {
#pragma unroll
    for (uint32_t k = 0; k < tile_items; ++k) load(k);
  } else {
#pragma unroll
    for (uint32_t k = 0; k < tile_items; ++k) {
      // Padding lines up last.
      keys[k] = indices[k] = ~0U;
      if (held(k, tile_items) < span.size) load(k);
    }
  }
  const Span places = line_up<bits>(keys, digit, [&](uint32_t k, uint32_t i) {
    stage.lined_up[i] = {keys[k], indices[k]};
  });
  stage.digits.displacements[threadIdx.x] = reserve(places.size) - places.begin;
  __syncthreads();
  const auto send = [&](uint32_t i) {
    const Prefixed entry = stage.lined_up[i];
    put(stage.digits.displacements[digit.of(entry.key)] + i, entry);
  };
  if (span.size >= tile_size) {
#pragma unroll
    for (uint32_t k = 0; k < tile_size; k += block_threads) send(k + threadIdx.x);
  } else {
    for (uint32_t i = threadIdx.x; i < span.size; i += block_threads) send(i);
  }
}

/// A row for each digit: a count for each tile, and then their total.
struct TileCounts {
  uint32_t* words;
  uint32_t tiles;

  __device__ uint32_t* row(uint32_t digit) const { return words + digit * (tiles + 1); }
};

/// Counts the digits of the block's tile, and calls `keep(i, key)` for each `key_at(i)`.
template <class KeyAt, class Keep>
__device__ void count_tile(uint32_t n, Digit digit, TileCounts tile_counts, KeyAt key_at,
                           Keep keep) {
  __shared__ uint32_t counts[block_threads];
  const uint32_t first = blockIdx.x * tile_size + threadIdx.x;
  uint32_t keys[tile_items];
#pragma unroll
  for (uint32_t k = 0; k < tile_items; ++k) {
    const uint32_t i = first + k * block_threads;
    keys[k] = i < n ? key_at(i) : 0;
  }
  counts[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll
  for (uint32_t k = 0; k < tile_items; ++k) {
    const uint32_t i = first + k * block_threads;
    if (i >= n) break;
    keep(i, keys[k]);
    atomicAdd(counts + digit.of(keys[k]), 1);
  }
  __syncthreads();
  if (threadIdx.x <= digit.mask) tile_counts.row(threadIdx.x)[blockIdx.x] = counts[threadIdx.x];
}

/// Counts for the first pass as it takes the keys. Also clears the counters of later kernels.
__global__ void __launch_bounds__(block_threads)
    take_keys(const Digest* __restrict__ digests, uint32_t n, Digit digit, TileCounts counts,
              uint32_t* __restrict__ keys, uint32_t* counters, uint32_t counter_count) {
  count_tile(
      n, digit, counts, [&](uint32_t i) { return static_cast<uint32_t>(digests[i].high >> 32U); },
      [&](uint32_t i, uint32_t key) { keys[i] = key; });
  if (blockIdx.x == 0 && threadIdx.x < counter_count) counters[threadIdx.x] = 0;
}

__global__ void __launch_bounds__(block_threads)
    count_digits(const Prefixed* __restrict__ entries, uint32_t n, Digit digit, TileCounts counts) {
  count_tile(
      n, digit, counts, [&](uint32_t i) { return entries[i].key; }, [](uint32_t, uint32_t) {});
}

/// A block a digit. Turns each count into the sum of those before it.
__global__ void __launch_bounds__(block_threads) sum_counts(TileCounts counts) {
  constexpr uint32_t batch = 8;
  uint32_t* const row = counts.row(blockIdx.x);
  uint32_t sum = 0;
  for (uint32_t done = 0; done < counts.tiles; done += batch * block_threads) {
    uint32_t mine[batch];
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      const uint32_t i = done + k * block_threads + threadIdx.x;
      mine[k] = i < counts.tiles ? row[i] : 0;
    }
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      const uint32_t first = done + k * block_threads;
      if (first >= counts.tiles) break;
      uint32_t total;
      const uint32_t before = sum + sum_before(mine[k], total);
      if (first + threadIdx.x < counts.tiles) row[first + threadIdx.x] = before;
      sum += total;
      __syncthreads();
    }
  }
  if (threadIdx.x == 0) row[counts.tiles] = sum;
}

template <class From>
__global__ void __launch_bounds__(block_threads, 4)
    deal_digits(const From* from, uint32_t n, Digit digit, TileCounts counts, Prefixed* to) {
  const bool has_digit = threadIdx.x <= digit.mask;
  const uint32_t in_digit = has_digit ? counts.row(threadIdx.x)[blockIdx.x] : 0;
  const uint32_t digit_size = has_digit ? counts.row(threadIdx.x)[counts.tiles] : 0;
  const auto reserve = [&](uint32_t) {
    uint32_t total;
    return sum_before(digit_size, total) + in_digit;
  };
  const uint32_t begin = blockIdx.x * tile_size;
  deal_tile<digit_bits>(from, {begin, n - begin}, digit, reserve,
                        [&](uint32_t i, Prefixed entry) { to[i] = entry; });
}

}  // namespace gpugauge::hash_sort
