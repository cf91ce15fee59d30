#include "bindings.hpp"
#include "bucket_sort.cuh"
#include "gpugauge/cuda_launch.cuh"

namespace gpugauge::cuda {

Enqueue hash_sort_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_sort;
  const std::size_t n = params.count("n");
  const plan::Sort sort = plan::plan_sort(device, n);
  const auto* digests = buffers[digests_buffer].as<Digest>();
  auto* order = buffers[order_buffer].as<std::uint32_t>();
  auto* counters = sort.counters.as<std::uint32_t>();
  auto* entries = sort.entries[0].as<Prefixed>();
  auto* spare = sort.entries[1].as<Prefixed>();

  std::vector<Enqueue> steps;
  const auto add = [&](auto kernel, std::size_t blocks, auto... arguments) {
    steps.push_back(bind_kernel(device, kernel, {blocks, block_threads}, arguments...));
  };
  add(take_prefixes, blocks_for(n, block_threads), digests, n, entries, counters,
      sort.partition.counters);
  const std::size_t tiles = blocks_for(n, PrefixTile::size);
  const std::uint32_t* bin_ends = nullptr;
  for (const plan::Level& level : sort.partition.levels) {
    std::uint32_t* cursors = counters + level.first_counter;
    add(count_bins, tiles, entries, n, level, cursors);
    add(start_bins, level.bins >> level.new_bits, bin_ends, level, cursors);
    add(fill_bins, tiles, entries, n, level, Bins<std::uint32_t>{spare, cursors, level.shift, 0});
    std::swap(entries, spare);
    bin_ends = cursors;
  }

  const plan::Level& buckets = sort.partition.levels.back();
  const MergeList merges{counters, sort.merge_tiles.as<MergeTile>()};
  add(sort_buckets, buckets.bins, digests, entries, bin_ends, buckets.shift, merges, order);

  const Runs runs{order, reinterpret_cast<std::uint32_t*>(spare)};
  const std::size_t merge_blocks = sort.merge_blocks(device.properties().multiProcessorCount);
  add(sort_tiles, merge_blocks, digests, entries, merges, runs);
  for (std::uint32_t pass = 0; pass < sort.merge_passes; ++pass) {
    add(merge_runs, merge_blocks, digests, merges, runs, pass);
  }
  return keeping(sort, in_sequence(std::move(steps)));
}

}  // namespace gpugauge::cuda
