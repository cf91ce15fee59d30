#include "bindings.hpp"
#include "copy.cuh"
#include "gpugauge/cuda_launch.cuh"
#include "scatter.cuh"

namespace gpugauge::cuda {
namespace {

using namespace copy;

template <class T>
Enqueue scatter_through_bins(Device& device, const Mapped<T>& task,
                             const plan::BinnedScatter& binned) {
  const std::vector<plan::Level>& levels = binned.partition.levels;
  auto* counters = binned.counters.as<std::uint32_t>();
  std::uint32_t* any_binned = counters;
  const auto bins = [&](std::size_t l) {
    return Bins<T>{binned.entries[l % 2].as<Entry<T>>(), counters + levels[l].first_counter,
                   levels[l].shift, 1U << levels[l].shift};
  };
  const Grid grid{device.properties().multiProcessorCount * plan::scatter_blocks_per_unit,
                  block_threads};

  std::vector<Enqueue> steps = {
      [&device, all = binned.counters] { device.fill(all, 0); },
      bind_kernel(device, scatter_or_bin<T>, {blocks_for(task.n, Tile<T>::size), block_threads},
                  task, bins(0), any_binned)};
  for (std::size_t l = 1; l < levels.size(); ++l) {
    steps.push_back(bind_kernel(device, split_bins<T>, grid, bins(l - 1),
                                blocks_for(task.n, bins(l - 1).spacing), bins(l), any_binned));
  }
  steps.push_back(bind_kernel(device, write_windows<T>, grid, bins(levels.size() - 1), task.n,
                              task.output, any_binned));
  return keeping(binned, in_sequence(std::move(steps)));
}

template <class T>
Enqueue gather_or_scatter(Device& device, const Task& task, Buffers buffers) {
  const Mapped<T> mapped{
      .values = buffers[values_buffer].as<T>(),
      .map = buffers[map_buffer].as<std::uint32_t>(),
      .stencil = has_stencil(task.op) ? buffers[stencil_buffer].as<std::uint32_t>() : nullptr,
      .predicate = task.predicate,
      .n = task.n,
      .output = buffers[output_buffer].as<T>()};
  if (is_scatter(task.op)) {
    const auto binned =
        plan::plan_scatter(device, task.n, sizeof(T), device.properties().l2CacheSize);
    if (binned) return scatter_through_bins(device, mapped, *binned);
  }
  return bind_kernel(device, is_scatter(task.op) ? scatter<T> : gather<T>,
                     {blocks_for(task.n, plan::mapped_items * block_threads), block_threads},
                     mapped);
}

}  // namespace

Enqueue copy_tuned(Device& device, const Params& params, Buffers buffers) {
  const Task task = task_of(params);
  if (has_map(task.op)) {
    return task.is_u64 ? gather_or_scatter<std::uint64_t>(device, task, buffers)
                       : gather_or_scatter<std::uint32_t>(device, task, buffers);
  }
  // So the `uninitialized_` forms construct their elements by copying the bytes.
  static_assert(std::is_trivially_copyable_v<Boxed<std::uint64_t>>);
  const std::size_t words = task.count() * task.element_bytes() / 4;
  const Grid grid{blocks_for(words, 4 * block_threads), block_threads};
  const auto bind = [&](auto kernel) {
    return bind_kernel(device, kernel, grid, buffers[values_buffer], words, buffers[output_buffer]);
  };
  return task.op == Op::swap_ranges ? bind(swap_words) : bind(copy_words);
}

}  // namespace gpugauge::cuda
