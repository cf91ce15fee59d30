#include <cub/device/device_radix_sort.cuh>
#include <cub/version.cuh>

#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "workloads/hash_sort.hpp"

namespace gpugauge::cuda {
namespace {

__global__ void count_up(std::uint32_t n, std::uint32_t* indices) {
  const std::uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) indices[i] = i;
}

}  // namespace

Enqueue hash_sort_cub(Device& device, const Params& params, Buffers buffers) {
  using Key = __uint128_t;
  static_assert(sizeof(Key) == sizeof(Digest));
  const auto n = static_cast<std::uint32_t>(params.count("n"));
  const Buffer sorted = device.allocate(n * sizeof(Key));
  const Buffer indices = device.allocate(n * sizeof(std::uint32_t));
  // The indices do not depend on the data, and the sort leaves them alone.
  bind_for_each(device, count_up, n, indices)();

  const auto sort = [=, digests = buffers[hash_sort::digests_buffer].as<const Key>(),
                     order = buffers[hash_sort::order_buffer].as<std::uint32_t>(),
                     stream = device.stream()](void* scratch, std::size_t scratch_bytes) {
    GPUGAUGE_CUDA(cub::DeviceRadixSort::SortPairs(scratch, scratch_bytes, digests, sorted.as<Key>(),
                                                  indices.as<const std::uint32_t>(), order, n, 0,
                                                  8 * sizeof(Key), stream));
    return scratch_bytes;
  };
  return [sort, scratch = device.allocate(sort(nullptr, 0))] {
    sort(scratch.as<void>(), scratch.size_bytes);
  };
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace gpugauge::cuda
