#include "fft_plan/launches.hpp"

#include <algorithm>
#include <cmath>

#include "fft_plan/cost.hpp"
#include "fft_plan/plan.hpp"
#include "fft_plan/schedule.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::fft {

std::size_t Launch::threads() const {
  return std::max(stages.front().schedule.threads(), stages.back().schedule.threads());
}

std::size_t Launch::resident_blocks() const {
  std::size_t blocks = stages.front().schedule.resident_blocks;
  for (const Stage& stage : stages) {
    blocks =
        std::min(blocks, stage.schedule.resident_blocks * stage.schedule.threads() / threads());
  }
  return std::max<std::size_t>(blocks, 1);
}

std::size_t Launch::blocks() const {
  if (!fusion) return stages.front().tiles_in(stages.front().rows);
  return (fusion->groups + fusion->lag) * (stages.front().tiles_in(fusion->first_rows) +
                                           stages.back().tiles_in(fusion->second_rows));
}

std::size_t Launch::group_ring_bytes() const {
  return blocks_for(fusion.value().first_rows * stages.front().out_row_bytes(), 128) * 128;
}

namespace {

/// Fused blocks wait for each other, so they must be small enough for several to share a unit.
constexpr std::size_t fused_block_threads = 256;
constexpr std::size_t fused_block_shared_bytes = 36U << 10U;
constexpr std::size_t group_bytes = 600U << 10U;
/// The ring holds several groups, and must stay in the cache beside the input and the output.
constexpr std::size_t least_groups_in_cache = 20;
/// Part of a trip through memory: the cache is not free either.
constexpr double fusion_gain = 60;

Launch single_launch(const Stage& stage, const Chip& chip) {
  Launch launch{.stages = {stage}};
  if (!stage.schedule.convolves) return launch;
  launch.table_reading = Caching::lasting;
  if (!stage.reads_across()) {
    launch.reading = launch.writing = Caching::once;
    launch.prefetch_tiles = chip.units * stage.schedule.resident_blocks / 2;
  }
  return launch;
}

/// Gives the stage its cheapest schedule that uses most of a launch's threads, if it has one.
bool fill_block(Stage& stage, std::size_t threads, const Limits& limits) {
  for (const Schedule& schedule : schedules_for(stage, limits)) {
    if (schedule.threads() <= threads && 4 * schedule.threads() > 3 * threads &&
        schedule.resident_blocks > 1) {
      stage.schedule = schedule;
      return true;
    }
  }
  return false;
}

std::optional<Launch> fused_launch(Stage first, Stage second, const Limits& limits,
                                   const Chip& chip) {
  // Stages of different axes have rows of different sizes, and the longer row cannot be cut.
  const std::size_t units = std::min(first.rows, second.rows);
  const std::size_t unit_bytes = first.rows / units * first.out_row_bytes();
  const std::size_t threads = std::max(first.schedule.threads(), second.schedule.threads());
  if (units * unit_bytes < chip.cache_bytes ||
      unit_bytes > chip.cache_bytes / least_groups_in_cache || first.schedule.convolves ||
      second.schedule.convolves || !fill_block(first, threads, limits) ||
      !fill_block(second, threads, limits)) {
    return std::nullopt;
  }
  const std::size_t group_units = std::max<std::size_t>(group_bytes / unit_bytes, 1);
  Fusion fusion{.first_rows = first.rows / units * group_units,
                .second_rows = second.rows / units * group_units,
                .groups = blocks_for(units, group_units)};
  Launch launch{.stages = {first, second}, .reading = Caching::once, .writing = Caching::once};
  // A block should seldom find that the group it waits for is still running.
  const double steps_in_flight =
      static_cast<double>(chip.units * launch.resident_blocks()) /
      static_cast<double>(first.tiles_in(fusion.first_rows) + second.tiles_in(fusion.second_rows));
  fusion.lag = static_cast<std::size_t>(std::ceil(1.4 * steps_in_flight));
  fusion.ring_groups = fusion.lag + static_cast<std::size_t>(std::ceil(steps_in_flight));
  launch.fusion = fusion;
  return launch;
}

double total_cost(const std::vector<Launch>& launches) {
  double cost = 0;
  for (const Launch& launch : launches) {
    for (const Stage& stage : launch.stages) cost += trip_cost + stage.schedule.cost;
    if (launch.fusion) cost -= fusion_gain;
  }
  return cost;
}

}  // namespace

std::vector<Launch> plan_launches(const Transform& transform, const Limits& limits,
                                  const Chip& chip) {
  std::vector<Launch> singles;
  for (const Stage& stage : plan_stages(transform, limits)) {
    singles.push_back(single_launch(stage, chip));
  }
  if (singles.size() == 1) return singles;

  Limits small = limits;
  small.block_threads = std::min(limits.block_threads, fused_block_threads);
  small.block_shared_bytes = std::min(limits.block_shared_bytes, fused_block_shared_bytes);
  small.meets_in_cache = true;
  const std::vector<Stage> stages = plan_stages(transform, small);
  std::vector<Launch> fused;
  for (std::size_t i = 0; i < stages.size(); i += fused.back().stages.size()) {
    const auto pair =
        i + 1 < stages.size() ? fused_launch(stages[i], stages[i + 1], small, chip) : std::nullopt;
    fused.push_back(pair.value_or(single_launch(stages[i], chip)));
  }
  return fused.size() < stages.size() && total_cost(fused) < total_cost(singles) ? fused : singles;
}

}  // namespace gpugauge::fft
