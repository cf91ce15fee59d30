#include "workloads/copy.hpp"

#include "bindings.hpp"
#include "common/partition.hpp"
#include "embedded/copy_cl.hpp"
#include "embedded/follow_map_cl.hpp"
#include "embedded/partition_cl.hpp"
#include "embedded/scatter_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {
namespace {

using namespace copy;

std::size_t tile_items(const Task& task) {
  return task.is_u64 ? plan::wide_items : plan::narrow_items;
}

Program build_mapped(Device& device, const Task& task) {
  const auto number = [](auto value) { return static_cast<std::int64_t>(value); };
  return {device,
          {embedded::follow_map_cl, embedded::partition_cl, embedded::scatter_cl},
          {{"Value", task.is_u64 ? "ulong" : "uint"},
           {"Entry", task.is_u64 ? "ulong2" : "uint2"},
           {"ALWAYS", number(Predicate::always)},
           {"NONZERO", number(Predicate::nonzero)},
           {"MAPPED_ITEMS", plan::mapped_items},
           {"TILE_ITEMS", number(tile_items(task))},
           {"WINDOW", number(plan::scatter_window_bytes / task.element_bytes())},
           {"NEAR", plan::scatter_near}}};
}

/// A kernel whose arguments begin with the operands of a gather or a scatter.
template <class... More>
Enqueue bind_mapped(const Program& program, const char* kernel, std::size_t items_each,
                    const Task& task, Buffers buffers, const More&... more) {
  // The map stands in for a stencil that is not read.
  return program.bind_groups(
      kernel, blocks_for(task.n, items_each * program.group()), buffers[values_buffer],
      buffers[map_buffer], buffers[has_stencil(task.op) ? stencil_buffer : map_buffer],
      static_cast<cl_uint>(task.predicate), cl_ulong{task.n}, buffers[output_buffer], more...);
}

Enqueue scatter_through_bins(const Device& device, const Program& program, const Task& task,
                             Buffers buffers, const plan::BinnedScatter& binned) {
  const auto& [levels, counter_count] = binned.partition;
  const std::size_t groups = std::size_t{plan::scatter_blocks_per_unit} *
                             device.device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>();
  std::vector<Enqueue> steps = {
      program.bind_items("clear_counters", counter_count, binned.counters, counter_count),
      bind_mapped(program, "scatter_or_bin", tile_items(task), task, buffers, binned.counters,
                  binned.entries[0], levels[0].first_counter, levels[0].shift)};
  for (std::size_t l = 1; l < levels.size(); ++l) {
    const plan::Level& coarse = levels[l - 1];
    const auto coarse_bins = static_cast<cl_uint>(((task.n - 1) >> coarse.shift) + 1);
    steps.push_back(program.bind_groups("split_bins", groups, binned.counters,
                                        binned.entries[(l - 1) % 2], coarse.first_counter,
                                        coarse.shift, coarse_bins, binned.entries[l % 2],
                                        levels[l].first_counter, levels[l].shift));
  }
  steps.push_back(program.bind_groups(
      "write_windows", groups, binned.counters, binned.entries[(levels.size() - 1) % 2],
      levels.back().first_counter, cl_ulong{task.n}, buffers[output_buffer]));
  return in_sequence(std::move(steps));
}

/// ROCm reports the 16 KB of level 1, on cards whose level 2 has megabytes.
std::size_t least_cache_bytes(const Device& device) {
  const std::size_t floor_bytes = device.describe().type == DeviceType::gpu ? 2U << 20U : 0;
  return std::max<std::size_t>(device.device().getInfo<CL_DEVICE_GLOBAL_MEM_CACHE_SIZE>(),
                               floor_bytes);
}

Enqueue gather_or_scatter(Device& device, const Task& task, Buffers buffers) {
  const Program program = build_mapped(device, task);
  // Partitioning takes a work-item for each of 256 bins.
  if (is_scatter(task.op) && program.group() == plan::block_threads) {
    const auto binned =
        plan::plan_scatter(device, task.n, task.element_bytes(), least_cache_bytes(device));
    if (binned) return scatter_through_bins(device, program, task, buffers, *binned);
  }
  return bind_mapped(program, is_scatter(task.op) ? "scatter" : "gather", plan::mapped_items, task,
                     buffers);
}

}  // namespace

/// OpenCL C has no constructors, so the `uninitialized_` forms are plain copies.
Enqueue copy_tuned(Device& device, const Params& params, Buffers buffers) {
  const Task task = task_of(params);
  if (has_map(task.op)) return gather_or_scatter(device, task, buffers);
  const cl_ulong words = task.count() * task.element_bytes() / 4;
  return Program(device, {embedded::copy_cl}, {})
      .bind_items(task.op == Op::swap_ranges ? "swap_words" : "copy_words", blocks_for(words, 4),
                  buffers[values_buffer], words, buffers[output_buffer]);
}

}  // namespace gpugauge::opencl
