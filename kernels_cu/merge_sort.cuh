// The sort for buckets of any size and content, such as a million equal digests: a merge sort of
// their indices. Only the device knows which buckets need it, so it keeps a list of their tiles,
// and the kernels here end at once when the list is empty. A tile's digests are fetched by index
// into shared memory, where each finds its place by a binary search; those searches are the bound.

#pragma once

#include "common/partition.hpp"
#include "partition.cuh"
#include "workloads/hash_sort.hpp"

namespace gpugauge::hash_sort {

using plan::merge_items;
using plan::merge_tile;

/// No two keys are equal, so every way of sorting them is stable.
struct Key {
  Digest digest;
  std::uint32_t index;

  __device__ bool operator<(const Key& other) const {
    return digest == other.digest ? index < other.index : digest < other.digest;
  }
};

__device__ inline Key key_at(const Digest* digests, std::uint32_t index) {
  return {digests[index], index};
}

struct alignas(16) MergeTile {
  std::uint32_t bucket_begin;
  std::uint32_t bucket_size;
  /// Within the bucket.
  std::uint32_t begin;
  /// The passes that merge the bucket's tiles into one run.
  std::uint32_t passes;

  __device__ std::uint32_t size() const { return min(merge_tile, bucket_size - begin); }
};

struct MergeList {
  std::uint32_t* count;
  MergeTile* tiles;

  /// Called by a whole block.
  __device__ void add_bucket(std::uint32_t begin, std::uint32_t size) const {
    __shared__ std::uint32_t first;
    const std::uint32_t added = (size - 1) / merge_tile + 1;
    const std::uint32_t passes = 32 - __clz(added - 1);
    if (threadIdx.x == 0) first = atomicAdd(count, added);
    __syncthreads();
    for (std::uint32_t k = threadIdx.x; k < added; k += block_threads) {
      tiles[first + k] = {begin, size, k * merge_tile, passes};
    }
  }
};

/// The passes go back and forth between two arrays of indices.
struct Runs {
  std::uint32_t* order;
  std::uint32_t* spare;

  /// Where a bucket's runs lie after `done` passes, such that its last pass writes `order`.
  __device__ std::uint32_t* after(std::uint32_t done, const MergeTile& tile) const {
    return ((tile.passes - done) % 2 == 0 ? order : spare) + tile.bucket_begin;
  }
};

struct SharedKeys {
  Digest digests[merge_tile];
  std::uint32_t indices[merge_tile];

  __device__ Key at(std::uint32_t i) const { return {digests[i], indices[i]}; }

  __device__ void put(std::uint32_t i, const Key& key) {
    digests[i] = key.digest;
    indices[i] = key.index;
  }

  /// Where the key at `i` goes when the sorted runs [begin, middle) and [middle, end) are merged.
  __device__ std::uint32_t merged_place(std::uint32_t i, std::uint32_t begin, std::uint32_t middle,
                                        std::uint32_t end) const {
    const Key key = at(i);
    std::uint32_t low = i < middle ? middle : begin;
    std::uint32_t high = i < middle ? end : middle;
    while (low < high) {
      const std::uint32_t probe = (low + high) / 2;
      if (at(probe) < key) {
        low = probe + 1;
      } else {
        high = probe;
      }
    }
    return i + low - middle;
  }
};

/// Makes each listed tile one sorted run.
__global__ void __launch_bounds__(block_threads)
    sort_tiles(const Digest* __restrict__ digests, const Entry<std::uint32_t>* __restrict__ entries,
               MergeList list, Runs runs) {
  __shared__ SharedKeys keys;
  for (std::uint32_t job = blockIdx.x; job < *list.count; job += gridDim.x) {
    const MergeTile tile = list.tiles[job];
    const std::uint32_t size = tile.size();
    for (std::uint32_t i = threadIdx.x; i < size; i += block_threads) {
      keys.put(i, key_at(digests, entries[tile.bucket_begin + tile.begin + i].value));
    }
    __syncthreads();
    for (std::uint32_t run = 1; run < size; run *= 2) {
      Key mine[merge_items];
      std::uint32_t places[merge_items];
#pragma unroll
      for (std::uint32_t k = 0; k < merge_items; ++k) {
        const std::uint32_t i = k * block_threads + threadIdx.x;
        if (i >= size) continue;
        const std::uint32_t begin = i & ~(2 * run - 1);
        mine[k] = keys.at(i);
        places[k] = keys.merged_place(i, begin, min(begin + run, size), min(begin + 2 * run, size));
      }
      __syncthreads();
#pragma unroll
      for (std::uint32_t k = 0; k < merge_items; ++k) {
        if (k * block_threads + threadIdx.x < size) keys.put(places[k], mine[k]);
      }
      __syncthreads();
    }
    for (std::uint32_t i = threadIdx.x; i < size; i += block_threads) {
      runs.after(0, tile)[tile.begin + i] = keys.indices[i];
    }
  }
}

/// The two runs that one pass merges into the stretch where a tile lies.
struct RunPair {
  const std::uint32_t* left;
  const std::uint32_t* right;
  std::uint32_t left_size;
  std::uint32_t right_size;
  /// The keys of the merged run that come before the tile.
  std::uint32_t before_tile;

  __device__ RunPair(const Runs& runs, const MergeTile& tile, std::uint32_t pass) {
    const std::uint32_t run = merge_tile << pass;
    const std::uint32_t begin = tile.begin & ~(2 * run - 1);
    left_size = min(run, tile.bucket_size - begin);
    right_size = min(run, tile.bucket_size - begin - left_size);
    left = runs.after(pass, tile) + begin;
    right = left + left_size;
    before_tile = tile.begin - begin;
  }

  /// How many of the first `count` merged keys come from the left run.
  __device__ std::uint32_t left_share(const Digest* digests, std::uint32_t count) const {
    std::uint32_t low = count - min(count, right_size);
    std::uint32_t high = min(count, left_size);
    while (low < high) {
      const std::uint32_t probe = (low + high) / 2;
      if (key_at(digests, left[probe]) < key_at(digests, right[count - 1 - probe])) {
        low = probe + 1;
      } else {
        high = probe;
      }
    }
    return low;
  }
};

/// Merges runs of merge_tile << pass in pairs. Finding where a tile's keys come from is a long
/// chain of loads, so a block does that for both ends of up to 128 of its tiles at once.
__global__ void __launch_bounds__(block_threads)
    merge_runs(const Digest* __restrict__ digests, MergeList list, Runs runs, std::uint32_t pass) {
  constexpr std::uint32_t batch = block_threads / 2;
  __shared__ SharedKeys keys;
  __shared__ std::uint32_t left_shares[block_threads];
  const std::uint32_t jobs = *list.count;
  for (std::uint32_t first = blockIdx.x; first < jobs; first += batch * gridDim.x) {
    const std::uint32_t searched = first + threadIdx.x / 2 * gridDim.x;
    if (searched < jobs && pass < list.tiles[searched].passes) {
      const MergeTile tile = list.tiles[searched];
      const RunPair pair(runs, tile, pass);
      left_shares[threadIdx.x] =
          pair.left_share(digests, pair.before_tile + threadIdx.x % 2 * tile.size());
    }
    __syncthreads();

    for (std::uint32_t k = 0, job = first; k < batch && job < jobs; ++k, job += gridDim.x) {
      const MergeTile tile = list.tiles[job];
      if (pass >= tile.passes) continue;
      const RunPair pair(runs, tile, pass);
      const std::uint32_t* left = pair.left + left_shares[2 * k];
      const std::uint32_t* right = pair.right + (pair.before_tile - left_shares[2 * k]);
      const std::uint32_t middle = left_shares[2 * k + 1] - left_shares[2 * k];
      for (std::uint32_t i = threadIdx.x; i < tile.size(); i += block_threads) {
        keys.put(i, key_at(digests, i < middle ? left[i] : right[i - middle]));
      }
      __syncthreads();
      std::uint32_t* merged = runs.after(pass + 1, tile) + tile.begin;
      for (std::uint32_t i = threadIdx.x; i < tile.size(); i += block_threads) {
        merged[keys.merged_place(i, 0, middle, tile.size())] = keys.indices[i];
      }
      __syncthreads();
    }
  }
}

}  // namespace gpugauge::hash_sort
