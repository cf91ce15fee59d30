// Sorts digests by using that they are uniform. Stable passes over their top bits deal them into
// buckets of about 2000, which are finished in shared memory. So 8 bytes an entry move two or three
// times, where a radix sort of whole digests moves 20 bytes sixteen times.

#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "quick_sort.cuh"

namespace gpugauge::cuda {

Enqueue hash_sort_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_sort;
  const auto n = static_cast<uint32_t>(params.count("n"));
  const auto* digests = buffers[digests_buffer].as<const Digest>();
  auto* order = buffers[order_buffer].as<uint32_t>();

  std::vector<Buffer> scratch;
  const auto allocate = [&]<class T>(T*& pointer, std::size_t count) {
    pointer = scratch.emplace_back(device.allocate(count * sizeof(T))).template as<T>();
  };
  // At least a block of find_buckets, which also leaves a key room for its side.
  const uint32_t bucket_bits = std::bit_width(
      std::max<std::size_t>(blocks_for(n, plan::bucket_mean_limit), block_warps) - 1);
  const uint32_t buckets = 1U << bucket_bits;
  constexpr uint32_t counter_count = 3;
  uint32_t* counters;
  allocate(counters, counter_count);
  BucketList list{nullptr, bucket_bits, counters};
  // A piece, with the entries that equal its pivot, holds 16 of the pivot's samples.
  allocate(list.buckets, buckets + n / 16);
  TileCounts counts{nullptr, static_cast<uint32_t>(blocks_for(n, tile_size))};
  allocate(counts.words, std::size_t{counts.tiles + 1} * block_threads);
  Round round{nullptr, nullptr, counters + 1};
  Round next{nullptr, nullptr, counters + 2};
  for (Round* each : {&round, &next}) {
    allocate(each->entries, n);
    // A part is larger than a tile, so rounding up does not double its jobs.
    allocate(each->jobs, 2 * counts.tiles);
  }

  std::vector<Enqueue> steps;
  const auto add = [&](auto kernel, std::size_t blocks, auto... arguments) {
    steps.push_back(bind_kernel(device, kernel, {blocks, block_threads}, arguments...));
  };
  for (uint32_t left = bucket_bits; left != 0; std::swap(round, next)) {
    // Equal shares keep the runs that a tile writes as long as they can be.
    const uint32_t bits = blocks_for(left, blocks_for(left, digit_bits));
    const Digit digit{32 - left, (1U << bits) - 1};
    if (left == bucket_bits) {
      auto* keys = reinterpret_cast<uint32_t*>(round.entries);
      add(take_keys, counts.tiles, digests, n, digit, counts, keys, counters, counter_count);
      add(sum_counts, digit.mask + 1, counts);
      add(deal_digits<uint32_t>, counts.tiles, keys, n, digit, counts, next.entries);
    } else {
      add(count_digits, counts.tiles, round.entries, n, digit, counts);
      add(sum_counts, digit.mask + 1, counts);
      add(deal_digits<Prefixed>, counts.tiles, round.entries, n, digit, counts, next.entries);
    }
    left -= bits;
  }

  int per_unit = 0;
  GPUGAUGE_CUDA(
      cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_unit, split_buckets, block_threads, 0));
  const uint32_t split_blocks =
      std::min<uint32_t>(per_unit * device.properties().multiProcessorCount, 2 * counts.tiles);
  add(find_buckets, buckets / block_warps, round, n, list, split_blocks);
  const Enqueue split = [=, from = digests, stream = device.stream()]() mutable {
    void* arguments[] = {&from, &round, &next, &list, &order};
    GPUGAUGE_CUDA(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(split_buckets), split_blocks,
                                              block_threads, arguments, 0, stream));
  };
  // No bucket is larger than the input.
  if (n > tile_size) steps.push_back(split);
  // The blocks beyond the buckets start on the pieces.
  add(sort_buckets, buckets + split_blocks, digests, list, order);
  return keeping(std::move(scratch), in_sequence(std::move(steps)));
}

}  // namespace gpugauge::cuda
