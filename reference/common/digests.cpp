#include "common/digests.hpp"

// The EVP calls that replace MD5() allocate for each record, which costs as much as hashing it.
#define OPENSSL_API_COMPAT 10101
#include <fmt/core.h>
#include <openssl/md5.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

namespace gpugauge::reference {

Digest md5(std::string_view record) {
  std::array<unsigned char, MD5_DIGEST_LENGTH> bytes{};
  MD5(reinterpret_cast<const unsigned char*>(record.data()), record.size(), bytes.data());
  return digest_of_bytes(bytes);
}

std::string hex(const Digest& digest) {
  return fmt::format("{:016x}{:016x}", digest.high, digest.low);
}

/// Deals the digests out by their first byte, so that the cores can sort a pile each.
Table<IndexedDigest> sort_stably(std::span<const Digest> digests) {
  constexpr std::size_t piles = 256;
  const auto pile_of = [](const Digest& digest) { return digest.high >> 56U; };
  std::vector<std::size_t> starts(piles + 1);
  for (const Digest& digest : digests) ++starts[pile_of(digest) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());

  Table<IndexedDigest> table(digests.size(), [](std::size_t) { return IndexedDigest{}; });
  IndexedDigest* const sorted = table.span().data();
  std::vector<std::size_t> next = starts;
  for (std::uint32_t i = 0; i < digests.size(); ++i) {
    sorted[next[pile_of(digests[i])]++] = {digests[i], i};
  }
#pragma omp parallel for schedule(dynamic)
  for (std::size_t pile = 0; pile < piles; ++pile) {
    std::sort(sorted + starts[pile], sorted + starts[pile + 1],
              [](const IndexedDigest& a, const IndexedDigest& b) {
                return a.digest == b.digest ? a.index < b.index : a.digest < b.digest;
              });
  }
  return table;
}

}  // namespace gpugauge::reference
