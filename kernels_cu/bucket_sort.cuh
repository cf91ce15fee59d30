// Sorts digests by using that they are uniform. An entry is a digest's top 32 bits and its index.
// A partition deals the entries into buckets of about 2000, and a block deals each bucket into
// slots of about one, in shared memory. An entry's rank is then its slot's start plus the entries
// there that precede it; only equal prefixes send it back to the digests. So 8 bytes an entry move
// two or three times, where a radix sort moves 20 bytes sixteen times, and bandwidth is the bound.
// Buckets that repeats have swollen are left to merge_sort.cuh.

#pragma once

#include "merge_sort.cuh"
#include "partition.cuh"

namespace gpugauge::hash_sort {

using Prefixed = Entry<std::uint32_t>;
using PrefixTile = Tile<std::uint32_t>;

/// Also clears the counters.
__global__ void __launch_bounds__(block_threads)
    take_prefixes(const Digest* __restrict__ digests, std::uint32_t n,
                  Prefixed* __restrict__ entries, std::uint32_t* __restrict__ counters,
                  std::uint32_t counter_count) {
  const std::uint32_t i = blockIdx.x * block_threads + threadIdx.x;
  if (i < n) entries[i] = {static_cast<std::uint32_t>(digests[i].high >> 32U), i};
  if (i < counter_count) counters[i] = 0;
}

/// The level before has put the entries in order of its own bins, so no entry of a tile has a lower
/// bin than this.
__device__ inline std::uint32_t first_bin_of(const Prefixed* tile, const plan::Level& level) {
  return tile->key >> level.shift >> level.new_bits << level.new_bits;
}

__global__ void __launch_bounds__(block_threads)
    count_bins(const Prefixed* __restrict__ entries, std::uint32_t n, plan::Level level,
               std::uint32_t* __restrict__ bin_counts) {
  __shared__ std::uint32_t counts[block_threads];
  const std::uint32_t first = blockIdx.x * PrefixTile::size;
  const std::uint32_t first_bin = first_bin_of(entries + first, level);
  PrefixTile tile;
  tile.load(entries + first, n - first);
  counts[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll
  for (std::uint32_t k = 0; k < PrefixTile::items; ++k) {
    if (!tile.has(k)) continue;
    const std::uint32_t bin = tile.entries[k].key >> level.shift;
    if (bin - first_bin < block_threads) {
      atomicAdd(counts + (bin - first_bin), 1);
    } else {
      atomicAdd(bin_counts + bin, 1);
    }
  }
  __syncthreads();
  if (counts[threadIdx.x] != 0) {
    atomicAdd(bin_counts + first_bin + threadIdx.x, counts[threadIdx.x]);
  }
}

/// Turns counts into starts, a block for each bin of the level before, whose cursors have reached
/// their bins' ends.
__global__ void __launch_bounds__(block_threads)
    start_bins(const std::uint32_t* coarse_ends, plan::Level level, std::uint32_t* cursors) {
  const bool has_bin = threadIdx.x < 1U << level.new_bits;
  const std::uint32_t bin = (blockIdx.x << level.new_bits) + threadIdx.x;
  const std::uint32_t coarse_start = blockIdx.x == 0 ? 0 : coarse_ends[blockIdx.x - 1];
  std::uint32_t total;
  const std::uint32_t start = sum_before(has_bin ? cursors[bin] : 0, total);
  if (has_bin) cursors[bin] = coarse_start + start;
}

__global__ void __launch_bounds__(block_threads, 4)
    fill_bins(const Prefixed* entries, std::uint32_t n, plan::Level level,
              Bins<std::uint32_t> bins) {
  const std::uint32_t first = blockIdx.x * PrefixTile::size;
  const std::uint32_t first_bin = first_bin_of(entries + first, level);
  PrefixTile tile;
  tile.load(entries + first, n - first);
  // A tile that spans several old bins can reach past its counters. Such entries go alone.
#pragma unroll
  for (std::uint32_t k = 0; k < PrefixTile::items; ++k) {
    if (!tile.has(k)) continue;
    const std::uint32_t bin = tile.entries[k].key >> level.shift;
    if (bin - first_bin < block_threads) continue;
    bins.entries[bins.reserve(bin, 1)] = tile.entries[k];
    tile.present &= ~(1U << k);
  }
  tile.deal(bins, first_bin);
}

/// Turns the counts of a block's slots into starts, and adds the end of the last.
template <std::uint32_t slots>
__device__ void start_slots(std::uint32_t* counts) {
  constexpr std::uint32_t share = slots / block_threads;
  std::uint32_t* const mine = counts + threadIdx.x * share;
  std::uint32_t before[share];
  std::uint32_t sum = 0;
#pragma unroll
  for (std::uint32_t k = 0; k < share; ++k) {
    before[k] = sum;
    sum += mine[k];
  }
  std::uint32_t total;
  const std::uint32_t start = sum_before(sum, total);
#pragma unroll
  for (std::uint32_t k = 0; k < share; ++k) mine[k] = start + before[k];
  if (threadIdx.x == 0) counts[slots] = total;
  __syncthreads();
}

/// A Turing multiprocessor holds only 1,024 threads.
#if __CUDA_ARCH__ == 750
constexpr int resident_bucket_sorts = 4;
#else
constexpr int resident_bucket_sorts = 5;
#endif

/// A block a bucket.
__global__ void __launch_bounds__(block_threads, resident_bucket_sorts)
    sort_buckets(const Digest* __restrict__ digests, const Prefixed* __restrict__ entries,
                 const std::uint32_t* __restrict__ bucket_ends, std::uint32_t bucket_shift,
                 MergeList merges, std::uint32_t* __restrict__ order) {
  constexpr std::uint32_t items = plan::bucket_items;
  constexpr std::uint32_t slots = 1U << plan::slot_bits;
  __shared__ Prefixed lined_up[items * block_threads];
  __shared__ alignas(16) std::uint32_t starts[slots + 1];
  const auto slot_of = [&](const Prefixed& entry) {
    return (entry.key >> (bucket_shift - plan::slot_bits)) % slots;
  };

  const std::uint32_t begin = blockIdx.x == 0 ? 0 : bucket_ends[blockIdx.x - 1];
  const std::uint32_t size = bucket_ends[blockIdx.x] - begin;
  Prefixed mine[items];
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) {
    const std::uint32_t i = k * block_threads + threadIdx.x;
    if (i < size) mine[k] = entries[begin + i];
  }
#pragma unroll
  for (std::uint32_t k = 0; k < slots; k += block_threads) starts[k + threadIdx.x] = 0;
  __syncthreads();
  std::uint32_t ranks[items];
  bool is_swollen = size > items * block_threads;
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) {
    if (k * block_threads + threadIdx.x >= size) continue;
    ranks[k] = atomicAdd(starts + slot_of(mine[k]), 1);
    is_swollen |= ranks[k] >= plan::slot_limit;
  }
  if (__syncthreads_or(is_swollen)) return merges.add_bucket(begin, size);

  start_slots<slots>(starts);
#pragma unroll
  for (std::uint32_t k = 0; k < items; ++k) {
    if (k * block_threads + threadIdx.x >= size) continue;
    lined_up[starts[slot_of(mine[k])] + ranks[k]] = mine[k];
  }
  __syncthreads();

  for (std::uint32_t i = threadIdx.x; i < size; i += block_threads) {
    const Prefixed entry = lined_up[i];
    const std::uint32_t end = starts[slot_of(entry) + 1];
    std::uint32_t rank = starts[slot_of(entry)];
#pragma unroll 1
    for (std::uint32_t other = rank; other < end; ++other) {
      const Prefixed rival = lined_up[other];
      rank += rival.key < entry.key;
      if (rival.key == entry.key && other != i) {
        rank += key_at(digests, rival.value) < key_at(digests, entry.value);
      }
    }
    order[begin + rank] = entry.value;
  }
}

}  // namespace gpugauge::hash_sort
