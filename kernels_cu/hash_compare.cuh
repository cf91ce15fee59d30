// MD5 of records of any length, a thread each, and each digest's relation to the one before.
// The records lie end to end, so a warp's are a few neighbouring cache lines. For short ones the
// speed is bound by the integer units: about 200 instructions hash a block, and all that builds
// the block comes on top.

#pragma once

#include "common/tiles.hpp"
#include "md5.cuh"
#include "thread_number.cuh"
#include "workloads/hash_compare.hpp"

namespace gpugauge::hash_compare {

/// As the tutorials have it: each block of the message is put together a byte at a time.
__global__ void hash_naive(const unsigned char* text, const std::uint64_t* offsets, std::size_t n,
                           Digest* digests) {
  const std::size_t i = thread_number();
  if (i >= n) return;
  const unsigned char* record = text + offsets[i];
  const auto length = static_cast<std::uint32_t>(offsets[i + 1] - offsets[i]);
  Md5 md5;
  for (std::uint32_t done = 0; done < Md5::blocks(length); ++done) {
    std::uint32_t block[16] = {};
    for (std::uint32_t k = 0, at = 64 * done; k < 64 && at <= length; ++k, ++at) {
      block[k / 4] |= (at < length ? record[at] : 0x80U) << (k % 4 * 8);
    }
    if (done + 1 == Md5::blocks(length)) block[14] = 8 * length;
    md5.absorb(block);
  }
  digests[i] = md5.digest();
}

__global__ void compare_naive(const Digest* digests, std::size_t n, char* relations) {
  const std::size_t i = thread_number();
  if (i < n) relations[i] = i == 0 ? no_previous : relation(digests[i - 1], digests[i]);
}

/// Reads whole aligned words, and shifts each pair into place. Only the word in which the record
/// ends needs masking and the end mark, and that is done once, before the shift.
__device__ inline Digest hash_record(const std::uint32_t* __restrict__ text, std::uint64_t offset,
                                     std::uint32_t length) {
  const std::uint32_t* words = text + offset / 4;
  const auto skipped = static_cast<std::uint32_t>(offset % 4);
  int whole_words = static_cast<int>((skipped + length) / 4);
  const std::uint32_t end_bit = (skipped + length) % 4 * 8;
  const std::uint32_t last_word = (words[whole_words] & ((1U << end_bit) - 1)) | 0x80U << end_bit;

  Md5 md5;
  const auto absorb_block = [&](bool is_last) {
    const auto word = [&](int k) {
      std::uint32_t value = k == whole_words ? last_word : 0;
      if (k < whole_words) value = words[k];
      return value;
    };
    std::uint32_t block[16];
    std::uint32_t lower = word(0);
#pragma unroll
    for (int k = 0; k < (is_last ? 14 : 16); ++k) {
      const std::uint32_t upper = word(k + 1);
      block[k] = __funnelshift_r(lower, upper, 8 * skipped);
      lower = upper;
    }
    if (is_last) {
      block[14] = 8 * length;
      block[15] = 0;
    }
    md5.absorb(block);
  };
#pragma unroll 1
  for (std::uint32_t left = Md5::blocks(length); left > 1; --left) {
    absorb_block(false);
    words += 16;
    whole_words -= 16;
  }
  absorb_block(true);
  return md5.digest();
}

/// A block's first thread hashes the last record of the block before once more. That costs one
/// hash in 256, and saves a second pass over the digests.
inline constexpr std::uint32_t block_records = plan::block_threads - 1;

__global__ void __launch_bounds__(plan::block_threads)
    hash_and_compare(const std::uint32_t* __restrict__ text,
                     const std::uint64_t* __restrict__ offsets, std::size_t n,
                     Digest* __restrict__ digests, char* __restrict__ relations) {
  __shared__ Digest hashed[plan::block_threads];
  // Wraps round for the record before the first.
  const std::size_t i = std::size_t{blockIdx.x} * block_records + threadIdx.x - 1;
  Digest digest{};
  if (i < n) {
    digest = hash_record(text, offsets[i], static_cast<std::uint32_t>(offsets[i + 1] - offsets[i]));
  }
  hashed[threadIdx.x] = digest;
  __syncthreads();
  if (threadIdx.x == 0 || i >= n) return;
  const Digest previous = hashed[threadIdx.x - 1];
  digests[i] = digest;
  relations[i] = i == 0 ? no_previous : relation(previous, digest);
}

}  // namespace gpugauge::hash_compare
