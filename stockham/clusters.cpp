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
bool deal_to_blocks(Stage& stage, std::size_t unit_lines, std::size_t blocks, std::size_t threads,
                    const Target& target) {
  std::size_t tile_lines = divide_up(unit_lines, blocks);
  if (tile_lines > threads) return false;
  while (threads % tile_lines != 0) ++tile_lines;
  if (ratio(unit_lines, tile_lines * blocks) < least_share_used) return false;
  for (const Schedule& schedule : schedules_for(stage, target, tile_lines, threads / tile_lines)) {
    if (schedule.algorithm->transposes || schedule.resident_blocks < least_resident_blocks ||
        ratio(schedule.size(), schedule.points_held() * schedule.line_threads) < least_share_used) {
      continue;
    }
    stage.schedule = schedule;
    return true;
  }
  return false;
}

/// Where one stage's tiles are whole runs of what lies between the two, those are the pieces.
Cluster cluster_of(const Launch& launch, std::size_t blocks) {
  const Stage& first = launch.stages.front();
  const Stage& second = launch.stages.back();
  const std::size_t unit_bytes = first.rows / launch.units() * first.out.row_bytes();
  const auto share_bytes = [&](const Stage& stage) {
    return unit_bytes / stage.lines_in(stage.rows / launch.units()) * stage.schedule.tile_lines;
  };
  if (!first.writes_across()) return {blocks, share_bytes(first), 0};
  const bool reads_own_lines =
      !second.reads_across() && (second.parts == 1 || second.in.form == Form::whole);
  // A line past the end reads the last one.
  if (reads_own_lines && second.tiles_in(second.rows / launch.units()) == blocks) {
    return {blocks, share_bytes(second), 1};
  }
  return {blocks, round_up(divide_up(unit_bytes, blocks), 128)};
}

}  // namespace

std::vector<Launch> cluster_launches(const Stage& first, const Stage& second,
                                     const Target& target) {
  const Launch pair{.stages = {first, second}};
  const std::size_t unit_bytes = first.rows / pair.units() * first.out.row_bytes();
  const std::size_t most_piece_bytes = target.unit_shared_bytes / least_resident_blocks - 2048;
  std::vector<Launch> launches;
  if (first.pairs_rows() || second.pairs_rows()) return launches;
  Target clustered = target;
  clustered.meeting = Meeting::cluster;
  for (std::size_t blocks = std::max<std::size_t>(divide_up(unit_bytes, most_piece_bytes), 2);
       blocks <= target.cluster_blocks; ++blocks) {
    for (const std::size_t threads : block_threads) {
      const double thread_points = ratio(unit_bytes, blocks * threads * first.complex_bytes());
      if (thread_points < 6 || thread_points > largest_radix + 1) continue;
      Launch launch = pair;
      if (!std::ranges::all_of(launch.stages, [&](Stage& stage) {
            return deal_to_blocks(stage, stage.lines_in(stage.rows / pair.units()), blocks, threads,
                                  clustered);
          })) {
        continue;
      }
      const Cluster& cluster = launch.cluster.emplace(cluster_of(launch, blocks));
      const std::size_t resident_blocks = std::min(
          launch.resident_blocks(), target.unit_shared_bytes / (cluster.piece_bytes + 1024));
      for (Stage& stage : launch.stages) stage.schedule.resident_blocks = resident_blocks;
      if (resident_blocks >= least_resident_blocks) launches.push_back(std::move(launch));
    }
  }
  std::ranges::stable_sort(launches, {}, [&](const Launch& each) { return cost_ns(each, target); });
  return launches;
}

}  // namespace stockham
