// Turns a stable sort of the digests' top 32 bits into a sort of the digests. Equal prefixes form a
// run, in order of index, which is right unless two digests in it differ. A thread for each entry
// looks for such a pair, and then a warp sorts each of the few runs that have one, by picking its
// distinct digests from least to greatest. Reading the prefixes once bounds it.
//
// `marks` is the count of listed runs, followed by one bit an entry: its run is listed.

#pragma once

#include <cstdint>

#include "workloads/digest.hpp"

namespace gpugauge::prefix_ties {

using std::uint32_t;

constexpr uint32_t whole_warp = 0xFFFFFFFF;

constexpr uint32_t mark_words(uint32_t n) { return 1 + (n + 31) / 32; }

/// Also clears the marks.
__global__ void take_prefixes(uint32_t n, const Digest* __restrict__ digests,
                              uint32_t* __restrict__ prefixes, uint32_t* __restrict__ marks) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) prefixes[i] = static_cast<uint32_t>(digests[i].high >> 32U);
  if (i < mark_words(n)) marks[i] = 0;
}

/// Takes steps that double and then halve, since nearly all runs are short and a few may be huge.
__device__ inline uint32_t start_of_run(const uint32_t* prefixes, uint32_t i) {
  const auto reaches = [&](uint32_t step) {
    return step <= i && prefixes[i - step] == prefixes[i];
  };
  uint32_t step = 1;
  for (; reaches(step); step *= 2) i -= step;
  while ((step /= 2) != 0) {
    if (reaches(step)) i -= step;
  }
  return i;
}

__global__ void list_unsorted_runs(uint32_t n, const Digest* __restrict__ digests,
                                   const uint32_t* __restrict__ prefixes,
                                   const uint32_t* __restrict__ order, uint32_t* marks,
                                   uint32_t* __restrict__ starts) {
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i + 1 >= n || prefixes[i] != prefixes[i + 1]) return;
  if (!(digests[order[i + 1]] < digests[order[i]])) return;
  const uint32_t start = start_of_run(prefixes, i);
  const uint32_t bit = 1U << start % 32;
  if ((atomicOr(marks + 1 + start / 32, bit) & bit) == 0) starts[atomicAdd(marks, 1)] = start;
}

__device__ inline Digest least_in_warp(Digest own) {
  for (int distance = 16; distance > 0; distance /= 2) {
    const Digest other{__shfl_xor_sync(whole_warp, own.low, distance),
                       __shfl_xor_sync(whole_warp, own.high, distance)};
    if (other < own) own = other;
  }
  return own;
}

__global__ void sort_runs(uint32_t n, const Digest* __restrict__ digests,
                          const uint32_t* __restrict__ prefixes, uint32_t* order,
                          const uint32_t* __restrict__ marks, const uint32_t* __restrict__ starts,
                          uint32_t* spare) {
  const uint32_t lane = threadIdx.x % 32;
  const uint32_t warps = gridDim.x * blockDim.x / 32;
  for (uint32_t run = (blockIdx.x * blockDim.x + threadIdx.x) / 32; run < marks[0]; run += warps) {
    const uint32_t start = starts[run];
    uint32_t end = start;
    for (uint32_t found = 32; found == 32; end += found) {
      const bool is_inside = end + lane < n && prefixes[end + lane] == prefixes[start];
      if (is_inside) spare[end + lane] = order[end + lane];
      found = __popc(__ballot_sync(whole_warp, is_inside));
    }
    __syncwarp();

    // Each sweep writes out the entries that equal `wanted`, and finds the next digest up.
    Digest wanted{0, 0};
    for (uint32_t written = start; written < end;) {
      Digest next{~std::uint64_t{0}, ~std::uint64_t{0}};
      for (uint32_t first = start; first < end; first += 32) {
        const bool is_inside = first + lane < end;
        const uint32_t index = is_inside ? spare[first + lane] : 0;
        const Digest digest = digests[index];
        if (is_inside && wanted < digest && digest < next) next = digest;
        const uint32_t matches = __ballot_sync(whole_warp, is_inside && digest == wanted);
        if (matches >> lane & 1) order[written + __popc(matches & ((1U << lane) - 1))] = index;
        written += __popc(matches);
      }
      wanted = least_in_warp(next);
    }
  }
}

}  // namespace gpugauge::prefix_ties
