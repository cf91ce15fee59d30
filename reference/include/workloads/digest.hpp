#pragma once

#include <cstdint>
#include <span>

namespace gpugauge {

/// An MD5 digest as a 128-bit number: its first byte is the top byte of `high`, so digests order as
/// their hex strings do. The layout is that of a little-endian `unsigned __int128`.
struct alignas(16) Digest {
  std::uint64_t low;
  std::uint64_t high;

  friend constexpr bool operator==(const Digest& a, const Digest& b) {
    return a.high == b.high && a.low == b.low;
  }
  friend constexpr bool operator<(const Digest& a, const Digest& b) {
    return a.high < b.high || (a.high == b.high && a.low < b.low);
  }
};

/// From the 16 bytes that MD5 puts out.
constexpr Digest digest_of_bytes(std::span<const unsigned char, 16> bytes) {
  Digest digest{};
  for (std::size_t i = 0; i < 8; ++i) {
    digest.high = digest.high << 8U | bytes[i];
    digest.low = digest.low << 8U | bytes[8 + i];
  }
  return digest;
}

}  // namespace gpugauge
