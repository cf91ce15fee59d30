// Finds the buckets, and cuts up those that are larger than a tile, such as a million equal
// digests. This is a stable quicksort, in which many blocks split a part into what is below, equal
// to and above a pivot. The pivot is nearly always the digest that swelled the bucket, so a round
// or two leave only pieces that fit. Gathering the digests bounds it.

#pragma once

#include <cooperative_groups.h>

#include "bucket_sort.cuh"

namespace gpugauge::hash_sort {

/// A key's side of the pivot takes the place of its top bits, which its whole bucket shares.
enum Side : uint32_t { below, equal, above };
constexpr uint32_t side_bits = 2;
constexpr uint32_t side_shift = 32 - side_bits;

/// The stretch of a part of a bucket that one block takes.
struct Job {
  Span part;
  /// A part's jobs are neighbours in the list.
  uint32_t number;
  uint32_t jobs;
  /// Picks the pivot's samples.
  uint32_t seed;
  /// The stretch's entries on each side.
  uint32_t counts[above + 1];

  __device__ Span stretch() const {
    const std::uint64_t tiles = (part.size - 1) / tile_size + 1;
    const uint32_t begin = tiles * number / jobs * tile_size;
    const uint32_t end = tiles * (number + 1) / jobs * tile_size;
    return {part.begin + begin, min(end, part.size) - begin};
  }
};

/// What a round of the quicksort reads, and the round before wrote.
struct Round {
  Prefixed* entries;
  Job* jobs;
  uint32_t* job_count;

  /// Called by a whole warp. Every job sums the counts of its whole part, hence `most_jobs`.
  __device__ void add(Span part, uint32_t most_jobs) const {
    const uint32_t added = min((part.size - 1) / tile_size + 1, most_jobs);
    const uint32_t first =
        __shfl_sync(~0U, threadIdx.x % 32 == 0 ? atomicAdd(job_count, added) : 0, 0);
    // No input can be made to give bad pivots round after round.
    const auto seed = static_cast<uint32_t>(__shfl_sync(~0U, clock(), 0));
#pragma unroll 1
    for (uint32_t k = threadIdx.x % 32; k < added; k += 32) {
      jobs[first + k] = {part, k, added, seed, {}};
    }
  }
};

/// A warp a bucket. Its halves search for the bucket's two ends, 16 probes at a time.
__global__ void __launch_bounds__(block_threads)
    find_buckets(Round round, uint32_t n, BucketList list, uint32_t most_jobs) {
  const uint32_t bucket = blockIdx.x * block_warps + threadIdx.x / 32;
  const uint32_t half = threadIdx.x / 16 % 2;
  uint32_t found = 0;
  for (int shift = (31 - __clz(n)) / 4 * 4; shift >= 0; shift -= 4) {
    const std::uint64_t probe = found + (std::uint64_t{threadIdx.x % 16 + 1} << shift) - 1;
    const bool is_before =
        probe < n && round.entries[probe].key >> (32 - list.bits) < bucket + half;
    found += __popc(__ballot_sync(~0U, is_before) & 0xFFFFU << 16 * half) << shift;
  }
  const uint32_t begin = __shfl_sync(~0U, found, 0);
  const uint32_t size = __shfl_sync(~0U, found, 16) - begin;
  const bool fits = size <= tile_size;
  if (threadIdx.x % 32 == 0) list.buckets[bucket] = {round.entries, {begin, fits ? size : 0}};
  if (!fits) round.add({begin, size}, most_jobs);
}

__device__ inline uint32_t sum_in_warp(uint32_t value) {
#pragma unroll
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(~0U, value, distance);
  }
  return value;
}

/// The median of 32 evenly spaced digests. Every warp of a part finds the same.
__device__ inline Digest pick_pivot(const Digest* digests, const Prefixed* entries,
                                    const Job& job) {
  const uint32_t spacing = job.part.size / 32;
  const Digest own =
      digests[entries[job.part.begin + threadIdx.x % 32 * spacing + job.seed % spacing].value];
  const auto in_lane = [&](int lane) {
    return Digest{__shfl_sync(~0U, own.low, lane), __shfl_sync(~0U, own.high, lane)};
  };
  for (int lane = 0;; ++lane) {
    const Digest pivot = in_lane(lane);
    const int lesser = __popc(__ballot_sync(~0U, own < pivot));
    const int greater = __popc(__ballot_sync(~0U, pivot < own));
    if (lesser <= 16 && greater <= 16) return pivot;
  }
}

/// Writes each entry's side into its key, and counts the sides.
__device__ inline void take_sides(const Digest* __restrict__ digests, Prefixed* entries, Job& job) {
  constexpr uint32_t batch = 4;
  const Digest pivot = pick_pivot(digests, entries, job);
  const uint32_t pivot_key = static_cast<uint32_t>(pivot.high >> 32U) << side_bits;
  const Span stretch = job.stretch();
  Prefixed* const mine = entries + stretch.begin;
  uint32_t counts[above + 1] = {};
  for (uint32_t first = threadIdx.x; first < stretch.size; first += batch * block_threads) {
    uint32_t keys[batch];
    uint32_t indices[batch];
    Digest whole[batch];
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      const uint32_t i = first + k * block_threads;
      Prefixed entry{~pivot_key >> side_bits, 0};
      if (i < stretch.size) entry = mine[i];
      keys[k] = entry.key << side_bits;
      indices[k] = entry.value;
    }
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      whole[k] = keys[k] == pivot_key ? digests[indices[k]] : pivot;
    }
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      const uint32_t i = first + k * block_threads;
      if (i >= stretch.size) break;
      const bool is_below = keys[k] < pivot_key || whole[k] < pivot;
      const bool is_above = keys[k] > pivot_key || pivot < whole[k];
      const uint32_t side = is_below ? below : is_above ? above : equal;
      mine[i].key = side << side_shift | keys[k] >> side_bits;
#pragma unroll
      for (uint32_t s = below; s <= above; ++s) counts[s] += s == side;
    }
  }
#pragma unroll
  for (uint32_t s = below; s <= above; ++s) {
    const uint32_t sum = sum_in_warp(counts[s]);
    if (threadIdx.x % 32 == 0) atomicAdd(job.counts + s, sum);
  }
}

/// The entries that equal the pivot are done, and each other side is a piece or a new part.
__device__ inline void deal_sides(const Prefixed* from, const Job& job, const Round& next,
                                  const BucketList& list, uint32_t* order) {
  uint32_t cursor = job.part.begin;
  if (threadIdx.x < 32) {
    const Job* const all = &job - job.number;
    uint32_t totals[above + 1] = {};
    uint32_t earlier[above + 1] = {};
#pragma unroll 4
    for (uint32_t j = threadIdx.x; j < job.jobs; j += 32) {
#pragma unroll
      for (uint32_t s = below; s <= above; ++s) {
        totals[s] += all[j].counts[s];
        earlier[s] += j < job.number ? all[j].counts[s] : 0;
      }
    }
    uint32_t begin = job.part.begin;
#pragma unroll
    for (uint32_t s = below; s <= above; ++s) {
      const uint32_t size = sum_in_warp(totals[s]);
      const uint32_t start = begin + sum_in_warp(earlier[s]);
      if (threadIdx.x == s) cursor = start;
      if (s != equal && job.number == (s == below ? 0 : job.jobs - 1)) {
        if (size > tile_size) {
          next.add({begin, size}, gridDim.x);
        } else if (size != 0 && threadIdx.x == 0) {
          list.add_piece({next.entries, {begin, size}});
        }
      }
      begin += size;
    }
  }
  const auto reserve = [&](uint32_t count) { return (cursor += count) - count; };
  const auto put = [&](uint32_t i, Prefixed entry) {
    if (entry.key >> side_shift == equal) {
      order[i] = entry.value;
    } else {
      next.entries[i] = entry;
    }
  };
  const Span stretch = job.stretch();
  for (uint32_t done = 0; done < stretch.size; done += tile_size) {
    deal_tile<side_bits>(from, {stretch.begin + done, stretch.size - done},
                         {side_shift, (1U << side_bits) - 1}, reserve, put);
    __syncthreads();
  }
}

/// Only the device knows how many rounds it takes, so the launch is cooperative.
__global__ void __launch_bounds__(block_threads, 3)
    split_buckets(const Digest* __restrict__ digests, Round even, Round odd, BucketList list,
                  uint32_t* order) {
  for (bool is_odd = false;; is_odd = !is_odd) {
    const Round round = is_odd ? odd : even;
    const Round next = is_odd ? even : odd;
    const uint32_t count = *round.job_count;
    if (count == 0) return;
    if (blockIdx.x == 0 && threadIdx.x == 0) *next.job_count = 0;
    for (uint32_t j = blockIdx.x; j < count; j += gridDim.x) {
      take_sides(digests, round.entries, round.jobs[j]);
    }
    cooperative_groups::this_grid().sync();
    for (uint32_t j = blockIdx.x; j < count; j += gridDim.x) {
      deal_sides(round.entries, round.jobs[j], next, list, order);
    }
    cooperative_groups::this_grid().sync();
  }
}

}  // namespace gpugauge::hash_sort
