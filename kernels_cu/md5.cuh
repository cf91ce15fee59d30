// MD5 (RFC 1321) in registers. With the steps unrolled, every table look-up is an immediate.

#pragma once

#include <cstdint>

#include "workloads/digest.hpp"

namespace gpugauge {

class Md5 {
 public:
  /// The 64-byte blocks of a message, with its end mark and its length.
  __device__ static std::uint32_t blocks(std::uint32_t length) { return (length + 8) / 64 + 1; }

  __device__ __forceinline__ void absorb(const std::uint32_t (&block)[16]) {
    // floor(2^32 × |sin(step + 1)|)
    constexpr std::uint32_t sines[64] = {
        0xd76aa478, 0xe8c7b756, 0x242070db, 0xc1bdceee, 0xf57c0faf, 0x4787c62a, 0xa8304613,
        0xfd469501, 0x698098d8, 0x8b44f7af, 0xffff5bb1, 0x895cd7be, 0x6b901122, 0xfd987193,
        0xa679438e, 0x49b40821, 0xf61e2562, 0xc040b340, 0x265e5a51, 0xe9b6c7aa, 0xd62f105d,
        0x02441453, 0xd8a1e681, 0xe7d3fbc8, 0x21e1cde6, 0xc33707d6, 0xf4d50d87, 0x455a14ed,
        0xa9e3e905, 0xfcefa3f8, 0x676f02d9, 0x8d2a4c8a, 0xfffa3942, 0x8771f681, 0x6d9d6122,
        0xfde5380c, 0xa4beea44, 0x4bdecfa9, 0xf6bb4b60, 0xbebfbc70, 0x289b7ec6, 0xeaa127fa,
        0xd4ef3085, 0x04881d05, 0xd9d4d039, 0xe6db99e5, 0x1fa27cf8, 0xc4ac5665, 0xf4292244,
        0x432aff97, 0xab9423a7, 0xfc93a039, 0x655b59c3, 0x8f0ccc92, 0xffeff47d, 0x85845dd1,
        0x6fa87e4f, 0xfe2ce6e0, 0xa3014314, 0x4e0811a1, 0xf7537e82, 0xbd3af235, 0x2ad7d2bb,
        0xeb86d391};
    constexpr int turns[4][4] = {{7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};
    std::uint32_t a = state_.x, b = state_.y, c = state_.z, d = state_.w;
#pragma unroll
    for (int step = 0; step < 64; ++step) {
      const int round = step / 16;
      const std::uint32_t mixes[] = {(b & c) | (~b & d), (d & b) | (~d & c), b ^ c ^ d,
                                     c ^ (b | ~d)};
      const int words[] = {step, 5 * step + 1, 3 * step + 5, 7 * step};
      const std::uint32_t sum = a + sines[step] + block[words[round] % 16] + mixes[round];
      a = d;
      d = c;
      c = b;
      b += __funnelshift_l(sum, sum, turns[round][step % 4]);
    }
    state_ = {state_.x + a, state_.y + b, state_.z + c, state_.w + d};
  }

  __device__ Digest digest() const {
    return {.low = big_endian(state_.z, state_.w), .high = big_endian(state_.x, state_.y)};
  }

 private:
  __device__ static std::uint64_t big_endian(std::uint32_t first, std::uint32_t second) {
    return std::uint64_t{__byte_perm(first, 0, 0x0123)} << 32U | __byte_perm(second, 0, 0x0123);
  }

  uint4 state_{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476};
};

}  // namespace gpugauge
