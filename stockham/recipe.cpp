#include "recipe.hpp"

#include <tuple>
#include <utility>

#include "algorithm.hpp"

namespace stockham {

std::size_t Launch::threads() const {
  std::size_t most = 0;
  for (const Stage& stage : stages) most = std::max(most, stage.schedule.threads());
  return most;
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
  if (!fusion) return stages.front().tiles_in(units());
  std::size_t step_tiles = 0;
  for (std::size_t i = 0; i < stages.size(); ++i) step_tiles += group_tiles(i);
  return (fusion->groups + (stages.size() - 1) * fusion->lag) * step_tiles;
}

std::size_t Launch::units() const {
  std::size_t fewest = stages.front().rows;
  for (const Stage& stage : stages) fewest = std::min(fewest, stage.rows);
  return fewest;
}

std::size_t Launch::group_rows(std::size_t stage) const {
  return stages[stage].rows / units() * fusion.value().group_units;
}

std::size_t Launch::group_tiles(std::size_t stage) const {
  return stages[stage].tiles_in(group_rows(stage));
}

std::size_t Launch::group_bytes(std::size_t stage) const {
  const std::size_t bytes = group_rows(stage) * stages[stage].out.row_bytes();
  return stage + 1 < stages.size() ? round_up(bytes, 128) : bytes;
}

std::size_t Launch::ring_offset_bytes(std::size_t stage) const {
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < stage; ++i) bytes += fusion.value().ring_groups * group_bytes(i);
  return bytes;
}

std::size_t Launch::progress_bytes() const {
  return fusion ? fusion->groups * stages.size() * sizeof(unsigned) : 0;
}

std::size_t Launch::scratch_bytes() const {
  return fusion ? ring_offset_bytes(stages.size() - 1) + progress_bytes() : 0;
}

bool have_same_choices(const Recipe& first, const Recipe& second) {
  const auto choices = [](const Stage& stage) {
    const Schedule& schedule = stage.schedule;
    return std::tie(stage.length, stage.plane_rows, schedule.algorithm, schedule.radices,
                    schedule.tile_lines, schedule.line_threads);
  };
  return std::ranges::equal(first.launches, second.launches, [&](const Launch& a, const Launch& b) {
    return std::ranges::equal(a.stages, b.stages, {}, choices, choices);
  });
}

std::string describe(const Recipe& recipe) {
  std::string text;
  for (const Launch& launch : recipe.launches) {
    for (const Stage& stage : launch.stages) {
      const Schedule& schedule = stage.schedule;
      if (!text.empty()) text += &stage == &launch.stages.front() ? "; " : " + ";
      if (stage.plane_rows > 1) text += std::to_string(stage.plane_rows) + "x";
      text += std::to_string(stage.length) + schedule.algorithm->name;
      const char* separator = " = ";
      for (const std::size_t radix : schedule.radices) {
        text += std::exchange(separator, "*") + std::to_string(radix);
      }
      text += " (" + std::to_string(schedule.tile_lines) + " lines x " +
              std::to_string(schedule.line_threads) + " threads)";
    }
  }
  return text;
}

}  // namespace stockham
