// Digests that MD5 would take for ever to come up with. The tuned sort and tree are fast because
// digests are uniform, and must be right when they are not.

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "gpugauge/random.hpp"
#include "on_device.hpp"
#include "workloads/hash_sort.hpp"
#include "workloads/hash_tree.hpp"

namespace gpugauge {
namespace {

constexpr Random noise(1);
constexpr std::uint64_t ones = ~std::uint64_t{0};

using Pattern = std::function<Digest(std::uint64_t)>;

Digest uniform(std::uint64_t i) { return {noise.bits(2 * i), noise.bits(2 * i + 1)}; }

std::map<std::string, Pattern> patterns() {
  return {
      {"all zeros",
       [](std::uint64_t) {
         return Digest{0, 0};
       }},
      {"all ones",
       [](std::uint64_t) {
         return Digest{ones, ones};
       }},
      {"the last bit differs",
       [](std::uint64_t i) {
         return Digest{noise.bits(i) % 2, 5};
       }},
      {"falling",
       [](std::uint64_t i) {
         return Digest{ones - i, ones};
       }},
      {"one prefix",
       [](std::uint64_t i) {
         return Digest{noise.bits(i), noise.bits(i) >> 32U};
       }},
      {"one in two equal", [](std::uint64_t i) { return uniform(i % 2 == 0 ? 0 : i); }},
      {"groups of 20", [](std::uint64_t i) { return uniform(noise.bits(i / 20)); }},
      {"a hundred values", [](std::uint64_t i) { return uniform(noise.below(100, i)); }},
      {"a few values in one bucket",
       [](std::uint64_t i) {
         return Digest{noise.below(3, i), uniform(noise.below(7, i)).high >> 12U};
       }},
      {"high halves in threes",
       [](std::uint64_t i) {
         return Digest{noise.bits(i), uniform(i / 3).high};
       }},
  };
}

std::vector<Digest> tabulate(std::size_t n, const Pattern& pattern) {
  std::vector<Digest> digests(n);
  for (std::size_t i = 0; i < n; ++i) digests[i] = pattern(i);
  return digests;
}

std::vector<HostBuffer> sort_buffers(const std::vector<Digest>& digests) {
  return {bytes_of(digests), HostBuffer(digests.size() * sizeof(std::uint32_t), std::byte{0xFF})};
}

HostBuffer stable_order(const std::vector<Digest>& digests) {
  std::vector<std::uint32_t> order(digests.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](std::uint32_t a, std::uint32_t b) { return digests[a] < digests[b]; });
  return bytes_of(order);
}

TEST_P(OnDevice, SortIsStableOnAnyDigests) {
  for (const auto& [name, pattern] : patterns()) {
    for (const std::int64_t n : {1, 33, 1025, 2561, 3072, 3073, 9001}) {
      SCOPED_TRACE(name + ", n = " + std::to_string(n));
      const std::vector<Digest> digests = tabulate(n, pattern);
      expect_output("hash-sort", {{"n", n}}, sort_buffers(digests), hash_sort::order_buffer,
                    stable_order(digests));
    }
  }
}

/// Two levels of bins, most of them nearly empty, so that a tile spans more than it has counters
/// for.
TEST_P(OnDevice, SortTakesDigestsThatCrowdAtOneEnd) {
  constexpr std::int64_t n = 600'001;
  const std::vector<Digest> digests = tabulate(n, [](std::uint64_t i) {
    return Digest{uniform(i).low, uniform(i).high >> (i % 200 == 0 ? 0U : 9U)};
  });
  expect_output("hash-sort", {{"n", n}}, sort_buffers(digests), hash_sort::order_buffer,
                stable_order(digests));
}

/// One bucket has more tiles than a GPU has room for blocks, so that each block splits several.
TEST_P(OnDevice, SortTakesOneDigestThatFillsMostOfALargeInput) {
  constexpr std::int64_t n = 2'000'003;
  const std::vector<Digest> digests =
      tabulate(n, [](std::uint64_t i) { return uniform(i % 10 == 0 ? i : 0); });
  expect_output("hash-sort", {{"n", n}}, sort_buffers(digests), hash_sort::order_buffer,
                stable_order(digests));
}

TEST_P(OnDevice, TreeFindsTheFirstOfAnyDigests) {
  for (const auto& [name, pattern] : patterns()) {
    for (const std::int64_t n : {1, 4, 5, 32, 33, 257, 2049}) {
      SCOPED_TRACE(name + ", n = " + std::to_string(n));
      std::vector<Digest> sorted = tabulate(n, pattern);
      std::sort(sorted.begin(), sorted.end());
      const std::vector<Digest> queries = tabulate(n, [&pattern = pattern](std::uint64_t i) {
        const Digest stored = pattern(i);
        const Digest choices[] = {
            stored, {stored.low + 1, stored.high}, {stored.low - 1, stored.high}, {ones, ones}, {}};
        return choices[i % std::size(choices)];
      });
      std::vector<std::int32_t> answers;
      for (const Digest& query : queries) {
        const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), query);
        answers.push_back(first == end ? -1 : static_cast<std::int32_t>(first - sorted.begin()));
      }
      const HostBuffer unwritten(n * sizeof(std::int32_t), std::byte{0x7F});
      expect_output("hash-tree", {{"n", n}}, {bytes_of(sorted), bytes_of(queries), unwritten},
                    hash_tree::answers_buffer, bytes_of(answers));
    }
  }
}

}  // namespace
}  // namespace gpugauge
