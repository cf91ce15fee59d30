#include "workloads/hash_sort.hpp"

#include "bindings.hpp"
#include "common/partition.hpp"
#include "embedded/bucket_sort_cl.hpp"
#include "embedded/digest_cl.hpp"
#include "embedded/merge_sort_cl.hpp"
#include "embedded/partition_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {
namespace {

Program build_hash_sort(Device& device) {
  static_assert(1U << plan::slot_bits == 8 * plan::block_threads, "start_slots scans a uint8");
  if (group_of_up_to(device, plan::block_threads) < plan::block_threads) {
    throw Unsupported("the device has no work-groups of " + std::to_string(plan::block_threads));
  }
  return {device,
          {embedded::digest_cl, embedded::partition_cl, embedded::merge_sort_cl,
           embedded::bucket_sort_cl},
          {{"Entry", "uint2"},
           {"TILE_ITEMS", plan::narrow_items},
           {"MERGE_ITEMS", plan::merge_items},
           {"BUCKET_ITEMS", plan::bucket_items},
           {"SLOT_BITS", plan::slot_bits},
           {"SLOT_LIMIT", plan::slot_limit}}};
}

}  // namespace

Enqueue hash_sort_tuned(Device& device, const Params& params, Buffers buffers) {
  const Program program = build_hash_sort(device);
  const auto n = static_cast<cl_uint>(params.count("n"));
  const plan::Sort sort = plan::plan_sort(device, n);
  const Buffer& digests = buffers[hash_sort::digests_buffer];
  const Buffer& order = buffers[hash_sort::order_buffer];
  Buffer entries = sort.entries[0];
  Buffer spare = sort.entries[1];

  std::vector<Enqueue> steps;
  const auto add = [&](const char* kernel, std::size_t groups, const auto&... arguments) {
    steps.push_back(program.bind_groups(kernel, groups, arguments...));
  };
  add("take_prefixes", blocks_for(n, plan::block_threads), digests, n, entries, sort.counters,
      sort.partition.counters);
  const std::size_t tiles = blocks_for(n, std::size_t{plan::narrow_items} * plan::block_threads);
  cl_uint bin_ends = 0;
  for (const plan::Level& level : sort.partition.levels) {
    const cl_uint cursors = level.first_counter;
    add("count_bins", tiles, entries, n, level.shift, level.new_bits, sort.counters, cursors);
    add("start_bins", level.bins >> level.new_bits, sort.counters, bin_ends, cursors,
        level.new_bits);
    add("fill_bins", tiles, entries, n, level.shift, level.new_bits, sort.counters, cursors, spare);
    std::swap(entries, spare);
    bin_ends = cursors;
  }

  const plan::Level& buckets = sort.partition.levels.back();
  add("sort_buckets", buckets.bins, digests, sort.counters, sort.merge_tiles, order, entries,
      bin_ends, buckets.shift);

  const std::size_t groups =
      sort.merge_blocks(device.device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
  add("sort_tiles", groups, digests, sort.counters, sort.merge_tiles, order, spare, entries);
  for (cl_uint pass = 0; pass < sort.merge_passes; ++pass) {
    add("merge_runs", groups, digests, sort.counters, sort.merge_tiles, order, spare, pass);
  }
  return in_sequence(std::move(steps));
}

}  // namespace gpugauge::opencl
