#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>

#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "prefix_ties.cuh"
#include "workloads/hash_sort.hpp"

namespace gpugauge::cuda {
namespace {

using Index = std::uint32_t;

__global__ void count_up(Index n, Index* indices) {
  const Index i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) indices[i] = i;
}

/// Sorts by CUB, and keeps count of the memory that it hands out.
class Sorter {
 public:
  Sorter(Device& device, Index n) : device_(device), n_(n) {}

  template <class T>
  Buffer allocate(std::size_t count) {
    scratch_bytes_ += count * sizeof(T);
    return device_.allocate(count * sizeof(T));
  }

  /// 0 to n − 1. They do not depend on the data, and a sort leaves them alone.
  Buffer indices() {
    const Buffer all = allocate<Index>(n_);
    bind_for_each(device_, count_up, n_, all)();
    return all;
  }

  /// A stable sort of pairs.
  template <class Key>
  Enqueue bind(const Buffer& keys, const Buffer& sorted_keys, const Buffer& values,
               const Buffer& sorted_values) {
    const auto sort = [=, n = n_, stream = device_.stream()](void* scratch, std::size_t bytes) {
      GPUGAUGE_CUDA(cub::DeviceRadixSort::SortPairs(
          scratch, bytes, keys.as<const Key>(), sorted_keys.as<Key>(), values.as<const Index>(),
          sorted_values.as<Index>(), n, 0, 8 * sizeof(Key), stream));
      return bytes;
    };
    return [sort, scratch = allocate<std::byte>(sort(nullptr, 0))] {
      sort(scratch.handle.get(), scratch.size_bytes);
    };
  }

  Prepared finish(std::vector<Enqueue> steps, std::string plan) const {
    Prepared prepared = in_sequence(std::move(steps));
    prepared.plan = std::move(plan);
    prepared.scratch_bytes = scratch_bytes_;
    return prepared;
  }

 private:
  Device& device_;
  Index n_;
  std::uint64_t scratch_bytes_ = 0;
};

// CUB has had 128-bit keys since CUDA 12.3.
#if CUB_VERSION >= 200200

Prepared sort_whole(Device& device, Index n, const Buffer& digests, const Buffer& order) {
  static_assert(sizeof(__uint128_t) == sizeof(Digest));
  Sorter sorter(device, n);
  return sorter.finish(
      {sorter.bind<__uint128_t>(digests, sorter.allocate<Digest>(n), sorter.indices(), order)},
      "one radix sort of 128-bit keys");
}

#else

__global__ void gather_halves(Index n, const Digest* digests, const Index* indices, bool high,
                              std::uint64_t* halves) {
  const Index i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) halves[i] = high ? digests[indices[i]].high : digests[indices[i]].low;
}

Prepared sort_whole(Device& device, Index n, const Buffer& digests, const Buffer& order) {
  Sorter sorter(device, n);
  const Buffer indices = sorter.indices();
  const Buffer halves = sorter.allocate<std::uint64_t>(n);
  const Buffer sorted = sorter.allocate<std::uint64_t>(n);
  const Buffer by_low = sorter.allocate<Index>(n);
  return sorter.finish({bind_for_each(device, gather_halves, n, digests, indices, false, halves),
                        sorter.bind<std::uint64_t>(halves, sorted, indices, by_low),
                        bind_for_each(device, gather_halves, n, digests, by_low, true, halves),
                        sorter.bind<std::uint64_t>(halves, sorted, by_low, order)},
                       "two radix sorts of 64-bit keys");
}

#endif

}  // namespace

Prepared hash_sort_cub(Device& device, const Params& params, Buffers buffers) {
  return sort_whole(device, static_cast<Index>(params.count("n")),
                    buffers[hash_sort::digests_buffer], buffers[hash_sort::order_buffer]);
}

Prepared hash_sort_cub_prefix(Device& device, const Params& params, Buffers buffers) {
  using namespace prefix_ties;
  const auto n = static_cast<Index>(params.count("n"));
  const Buffer& digests = buffers[hash_sort::digests_buffer];
  const Buffer& order = buffers[hash_sort::order_buffer];
  Sorter sorter(device, n);
  const Buffer prefixes = sorter.allocate<std::uint32_t>(n);
  const Buffer sorted = sorter.allocate<std::uint32_t>(n);
  const Buffer marks = sorter.allocate<std::uint32_t>(mark_words(n));
  const Buffer starts = sorter.allocate<Index>(n / 2 + 1);
  const Grid full_card{8 * static_cast<std::size_t>(device.properties().multiProcessorCount), 256};
  // Once they are sorted, the prefixes' first buffer is spare.
  return sorter.finish(
      {bind_for_each(device, take_prefixes, n, digests, prefixes, marks),
       sorter.bind<std::uint32_t>(prefixes, sorted, sorter.indices(), order),
       bind_for_each(device, list_unsorted_runs, n, digests, sorted, order, marks, starts),
       bind_kernel(device, sort_runs, full_card, n, digests, sorted, order, marks, starts,
                   prefixes)},
      "a radix sort of 32-bit prefixes; ties by the whole digest");
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace gpugauge::cuda
