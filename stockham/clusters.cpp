// Two stages in one pass through memory, where what lies between them is too large for one block's
// shared memory but fits that of a cluster. See kernel/cluster.cl.

#include "planner.hpp"

namespace stockham {
namespace {

/// A block waits for its cluster, so others must keep its multiprocessor busy meanwhile.
constexpr std::size_t least_resident_blocks = 2;
constexpr std::array<std::size_t, 9> block_threads{96, 128, 160, 192, 224, 256, 320, 384, 512};
/// Of the points that the blocks could hold, and of those that their threads could.
constexpr double least_share_used = 0.8;

/// Gives the stage its cheapest schedule with one tile of a unit for each block, if it has one.
bool deal_to_blocks(Stage& stage, std::size_t blocks, std::size_t threads,
                    const Target& target) {
  const std::size_t unit_lines = stage.lines_in(1);
  std::size_t tile_lines = divide_up(unit_lines, blocks);
  if (tile_lines > threads) return false;
  // Its runs in device memory should be whole sectors.
  while (threads % tile_lines != 0 || tile_lines * stage.complex_bytes() % 32 != 0) ++tile_lines;
  if (ratio(unit_lines, tile_lines * blocks) < least_share_used) return false;
  std::vector<Schedule> schedules = schedules_for(stage, target, tile_lines, threads / tile_lines);
  std::erase_if(schedules, [](const Schedule& each) {
    return each.algorithm->transposes || each.resident_blocks < least_resident_blocks ||
           ratio(each.size(), each.points_held() * each.line_threads) < least_share_used;
  });
  return take_cheapest(stage, std::move(schedules), target);
}

}  // namespace

std::vector<Launch> cluster_launches(const Stage& first, const Stage& second, const Target& target) {
  std::vector<Launch> launches;
  const bool are_one_row = first.parts == 1 && second.parts > 1 && second.rest == 1 && first.rest > 1 && first.columns == 1;
  if (!are_one_row) return launches;
  Target clustered = target;
  clustered.meeting = Meeting::cluster;
  for (std::size_t blocks = 2; blocks <= target.cluster_blocks; ++blocks) {
    for (const std::size_t threads : block_threads) {
      const double thread_points = ratio(first.length * first.rest, blocks * threads);
      if (thread_points < 6 || thread_points > largest_radix) continue;
      Launch launch{.stages = {first, second}, .cluster_blocks = blocks};
      if (std::ranges::all_of(launch.stages, [&](Stage& stage) { return deal_to_blocks(stage, blocks, threads, clustered); })) {
        launches.push_back(std::move(launch));
      }
    }
  }
  std::ranges::stable_sort(launches, {}, [&](const Launch& each) { return cost_ns(each, target); });
  return launches;
}

}  // namespace stockham
