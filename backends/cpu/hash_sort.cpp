#include "workloads/hash_sort.hpp"

#include <omp.h>

#include <algorithm>
#include <utility>

#include "bindings.hpp"

namespace gpugauge::cpu {
namespace {

/// The digest travels with its index: sorting the indices alone would miss the cache at each step.
struct Keyed {
  Digest digest;
  std::uint32_t index;

  bool operator<(const Keyed& other) const { return digest < other.digest; }
};

/// Returns whichever of the two arrays ends up sorted.
const Keyed* sort_on_all_cores(Keyed* keys, Keyed* spare, std::size_t n) {
  std::size_t run = blocks_for(n, omp_get_max_threads());
#pragma omp parallel for
  for (std::size_t begin = 0; begin < n; begin += run) {
    std::stable_sort(keys + begin, keys + std::min(begin + run, n));
  }
  for (; run < n; run *= 2) {
#pragma omp parallel for
    for (std::size_t begin = 0; begin < n; begin += 2 * run) {
      Keyed* const middle = keys + std::min(begin + run, n);
      std::merge(keys + begin, middle, middle, keys + std::min(begin + 2 * run, n), spare + begin);
    }
    std::swap(keys, spare);
  }
  return keys;
}

}  // namespace

Enqueue hash_sort_std(Device& device, const Params& params, Buffers buffers) {
  const std::size_t n = params.count("n");
  const auto* digests = buffers[hash_sort::digests_buffer].as<const Digest>();
  auto* order = buffers[hash_sort::order_buffer].as<std::uint32_t>();
  return [=, scratch = device.allocate(2 * n * sizeof(Keyed))] {
    auto* const keys = scratch.as<Keyed>();
#pragma omp parallel for
    for (std::size_t i = 0; i < n; ++i) keys[i] = {digests[i], static_cast<std::uint32_t>(i)};
    const Keyed* const sorted = sort_on_all_cores(keys, keys + n, n);
#pragma omp parallel for
    for (std::size_t rank = 0; rank < n; ++rank) order[rank] = sorted[rank].index;
  };
}

}  // namespace gpugauge::cpu
