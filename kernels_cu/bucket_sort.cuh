// The sort of one bucket: entries whose keys share their top bits, in order of index. Two stable
// passes in shared memory put them into slots by the next bits. Few slots get two digests, and
// equal digests are in order already, so they move as one run. Only equal keys send an entry back
// to its digest; with many repeats those gathers are the bound, and with few the ranking is.

#pragma once

#include "radix_pass.cuh"

namespace gpugauge::hash_sort {

/// In shared memory an entry is one word: the key's bits below the bucket's, and then its place.
constexpr uint32_t place_bits = 12;
constexpr uint32_t place_mask = (1U << place_bits) - 1;
static_assert(tile_size <= 1U << place_bits);

constexpr uint32_t slot_digit_bits = 8;
constexpr uint32_t slot_shift = 32 - 2 * slot_digit_bits;

/// There is code for each multiple of this many entries a thread, since a count that is known only
/// at run time nearly doubles the instructions.
constexpr uint32_t item_step = 3;
static_assert(tile_items % item_step == 0);

struct alignas(16) Bucket {
  /// The whole array that it lies in.
  const Prefixed* entries;
  Span span;
};

/// A run is a stretch of equal digests, and its first entry is its head. A joint is a head that
/// follows another run in its slot.
struct BucketSort {
  const Digest* __restrict__ digests;
  uint32_t size;
  uint32_t* order;

  __device__ static uint32_t word_at(uint32_t i) { return stage.bucket.words[i]; }
  __device__ static uint32_t index_of(uint32_t word) {
    return stage.bucket.indices[word & place_mask];
  }
  __device__ Digest digest_of(uint32_t word) const { return digests[index_of(word)]; }

  __device__ bool is_less(uint32_t a, uint32_t b) const {
    return (a ^ b) > place_mask ? a < b : digest_of(a) < digest_of(b);
  }

  __device__ bool is_in_slot(uint32_t i, uint32_t word) const {
    return i < size && (word_at(i) ^ word) >> slot_shift == 0;
  }

  template <uint32_t items>
  __device__ void fill_slots(const Prefixed* entries, uint32_t bucket_bits) const {
    const uint32_t first = held(0, items);
    Prefixed mine[items];
#pragma unroll
    for (uint32_t k = 0; k < items; ++k) {
      // Padding lines up last.
      mine[k] = {~0U, 0};
      if (first + 32 * k < size) mine[k] = (entries + first)[32 * k];
    }
    uint32_t words[items];
#pragma unroll
    for (uint32_t k = 0; k < items; ++k) {
      words[k] = (mine[k].key << bucket_bits & ~place_mask) | (first + 32 * k);
      stage.bucket.indices[first + 32 * k] = mine[k].value;
    }
    const auto pass = [&](uint32_t shift) {
      line_up<slot_digit_bits>(words, {shift, (1U << slot_digit_bits) - 1},
                               [&](uint32_t k, uint32_t i) { stage.bucket.words[i] = words[k]; });
      __syncthreads();
    };
    pass(slot_shift);
#pragma unroll
    for (uint32_t k = 0; k < items; ++k) words[k] = word_at(first + 32 * k);
    pass(slot_shift + slot_digit_bits);
  }

  /// Writes the order as it stands, marks the heads, and lists the joints.
  template <uint32_t items>
  __device__ void find_runs(uint32_t& joint_count) const {
    const uint32_t first = held(0, items);
    uint32_t followers = 0;
    uint32_t indices[items];
#pragma unroll
    for (uint32_t k = 0; k < items; ++k) {
      const uint32_t i = first + 32 * k;
      indices[k] = index_of(word_at(i));
      const bool shares_slot =
          (word_at(k == 0 && i == 0 ? 0 : i - 1) ^ word_at(i)) >> slot_shift == 0;
      const bool follows = shares_slot && i - 1 < size - 1;
      followers |= uint32_t{follows} << k;
      const uint32_t heads = __ballot_sync(~0U, !follows);
      if (threadIdx.x % 32 == 0) stage.runs.heads[first / 32 + k] = heads;
    }
#pragma unroll
    for (uint32_t k = 0; k < items; ++k) {
      if (first + 32 * k < size) (order + first)[32 * k] = indices[k];
    }
    __syncwarp();
    // The few that follow another in their slot get a loop of their own, so that a warp waits for
    // their gathers together.
    for (; followers != 0; followers &= followers - 1) {
      const uint32_t i = held(__ffs(followers) - 1, items);
      if ((word_at(i - 1) ^ word_at(i)) <= place_mask) {
        const Digest before = digest_of(word_at(i - 1));
        const Digest own = digest_of(word_at(i));
        if (((before.low ^ own.low) | (before.high ^ own.high)) == 0) continue;
      }
      atomicOr(stage.runs.heads + i / 32, 1U << i % 32);
      stage.runs.joints[atomicAdd(&joint_count, 1)] = i;
    }
  }

  __device__ static uint32_t head_of(uint32_t i) {
    for (;; i = (i & ~31U) - 1) {
      const uint32_t heads = stage.runs.heads[i / 32] << (31 - i % 32);
      if (heads != 0) return i - __clz(heads);
    }
  }

  __device__ uint32_t end_of(uint32_t head) const {
    for (uint32_t i = head + 1; i < size; i = (i | 31U) + 1) {
      const uint32_t heads = stage.runs.heads[i / 32] >> i % 32;
      if (heads != 0) return i + __ffs(heads) - 1;
    }
    return size;
  }

  /// Moves a run past those in its slot that are on the wrong side of it.
  __device__ void move_run(uint32_t head) const {
    const uint32_t word = word_at(head);
    const uint32_t own_end = end_of(head);
    uint32_t rank = head;
    for (uint32_t begin, end = head; is_in_slot(end - 1, word); end = begin) {
      begin = head_of(end - 1);
      if (is_less(word, word_at(begin))) rank -= end - begin;
    }
    for (uint32_t end, begin = own_end; is_in_slot(begin, word); begin = end) {
      end = end_of(begin);
      if (is_less(word_at(begin), word)) rank += end - begin;
    }
    if (rank == head) return;
    for (uint32_t i = head; i < own_end; ++i) order[rank++] = index_of(word_at(i));
  }

  /// Leaves only the runs that share a slot out of order.
  template <uint32_t items = item_step>
  __device__ void sort_roughly(const Prefixed* entries, uint32_t bucket_bits,
                               uint32_t& joint_count) const {
    if constexpr (items < tile_items) {
      if (size > items * block_threads) {
        return sort_roughly<items + item_step>(entries, bucket_bits, joint_count);
      }
    }
    fill_slots<items>(entries, bucket_bits);
    find_runs<items>(joint_count);
  }

  __device__ void sort(const Prefixed* entries, uint32_t bucket_bits) const {
    __shared__ uint32_t joint_count;
    if (threadIdx.x == 0) joint_count = 0;
    sort_roughly(entries, bucket_bits, joint_count);
    __syncthreads();
    // A slot's first run has no joint, so the second run's stands in for it.
    for (uint32_t j = threadIdx.x; j < 2 * joint_count; j += block_threads) {
      const uint32_t head = head_of(stage.runs.joints[j / 2] - j % 2);
      if (j % 2 == 0 || !is_in_slot(head - 1, word_at(head))) move_run(head);
    }
  }
};

/// The buckets that the passes make, and after them the pieces of those that were too large.
struct BucketList {
  Bucket* buckets;
  uint32_t bits;
  uint32_t* piece_count;

  __device__ void add_piece(const Bucket& piece) const {
    buckets[(1U << bits) + atomicAdd(piece_count, 1)] = piece;
  }
};

/// A block a bucket.
__global__ void __launch_bounds__(block_threads, 4)
    sort_buckets(const Digest* __restrict__ digests, BucketList list, uint32_t* order) {
  const uint32_t count = (1U << list.bits) + *list.piece_count;
  for (uint32_t b = blockIdx.x; b < count; b += gridDim.x) {
    const auto [entries, span] = list.buckets[b];
    if (span.size == 0) continue;
    BucketSort{digests, span.size, order + span.begin}.sort(entries + span.begin, list.bits);
    if (b + gridDim.x < count) __syncthreads();
  }
}

}  // namespace gpugauge::hash_sort
