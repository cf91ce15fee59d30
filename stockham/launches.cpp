#include <array>
#include <cmath>
#include <limits>

#include "planner.hpp"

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

namespace {

/// Fused blocks wait for each other, so they must be small enough for several to share a unit.
constexpr std::size_t fused_block_threads = 256;
constexpr std::size_t fused_block_shared_bytes = 36U << 10U;
/// The rings hold several groups, and must stay in the cache beside the input and the output.
constexpr std::size_t groups_in_cache = 85;
constexpr std::size_t least_groups_in_cache = 20;
/// Part of a transfer: the cache is not free either.
constexpr double fusion_gain = 60;

Launch single_launch(const Stage& stage, const Target& target) {
  Launch launch{.stages = {stage}};
  if (!stage.transposes(stage.schedule) || !target.has_cache_hints) return launch;
  launch.table_reading = Caching::lasting;
  const Side& in = stage.in;
  if (!stage.writes_across() && in.rows.size() == 1 && in.rows.front().stride <= 2 * in.points) {
    launch.reading = launch.writing = Caching::once;
    launch.prefetch_tiles = target.units * stage.schedule.resident_blocks / 2;
  }
  return launch;
}

/// Gives the stage its cheapest schedule that uses most of a launch's threads, if it has one.
bool fill_block(Stage& stage, std::size_t threads, const Target& target) {
  for (const Schedule& schedule : schedules_for(stage, target)) {
    if (schedule.threads() <= threads && 4 * schedule.threads() > 3 * threads &&
        schedule.resident_blocks > 1) {
      stage.schedule = schedule;
      return true;
    }
  }
  return false;
}

std::optional<Launch> fused_launch(std::vector<Stage> stages, const Target& target) {
  Launch launch{.stages = std::move(stages),
                .fusion = Fusion{},
                .reading = Caching::once,
                .writing = Caching::once};
  const std::size_t unit_bytes = launch.group_bytes(0);
  // Groups must lie evenly in memory.
  if (launch.stages.front().in.rows.size() > 1 || launch.stages.back().out.rows.size() > 1 ||
      launch.units() * unit_bytes < target.cache_bytes ||
      unit_bytes > target.cache_bytes / least_groups_in_cache) {
    return std::nullopt;
  }
  const std::size_t threads = launch.threads();
  for (Stage& stage : launch.stages) {
    if (stage.schedule.uses_bluestein || !fill_block(stage, threads, target)) return std::nullopt;
  }
  Fusion& fusion = *launch.fusion;
  fusion.group_units = std::max<std::size_t>(target.cache_bytes / groups_in_cache / unit_bytes, 1);
  fusion.lag = 0;
  // A block should seldom find that the group it waits for is still running.
  const double steps_in_flight = ratio(target.units * launch.resident_blocks(), launch.blocks());
  fusion.groups = divide_up(launch.units(), fusion.group_units);
  fusion.lag = static_cast<std::size_t>(std::ceil(1.4 * steps_in_flight));
  fusion.ring_groups = fusion.lag + static_cast<std::size_t>(std::ceil(steps_in_flight));
  if (launch.ring_offset_bytes(launch.stages.size() - 1) > target.cache_bytes / 3 * 2)
    return std::nullopt;
  return launch;
}

double cost_of(const std::vector<Launch>& launches) {
  double cost = 0;
  for (const Launch& launch : launches) {
    for (const Stage& stage : launch.stages) cost += transfer_cost + stage.schedule.cost;
    if (launch.fusion) cost -= fusion_gain;
  }
  return cost;
}

/// A fused launch has read the whole of a unit before it writes any of it.
bool can_overwrite(const Launch& launch) {
  const Stage& first = launch.stages.front();
  const Stage& last = launch.stages.back();
  if (!launch.fusion) return can_overwrite(first);
  const auto has_own_rows = [](const Side& side) {
    return side.row_bytes() > side.stride * side.number_bytes();
  };
  return has_own_rows(first.in) && has_own_rows(last.out) &&
         first.rows * first.in.row_bytes() == last.rows * last.out.row_bytes();
}

std::vector<Launch> cheapest_launches(const Transform& transform, const Target& target) {
  std::vector<Launch> singles;
  for (const Stage& stage : plan_stages(transform, target))
    singles.push_back(single_launch(stage, target));
  if (singles.size() == 1 || !target.has_ordered_blocks) return singles;

  Target small = target;
  small.block_threads = std::min(target.block_threads, fused_block_threads);
  small.block_shared_bytes = std::min(target.block_shared_bytes, fused_block_shared_bytes);
  small.meets_in_cache = true;
  const std::vector<Stage> stages = plan_stages(transform, small);
  std::vector<Launch> fused;
  for (std::size_t i = 0; i < stages.size(); i += fused.back().stages.size()) {
    const auto pair =
        i + 1 < stages.size() ? fused_launch({stages[i], stages[i + 1]}, small) : std::nullopt;
    fused.push_back(pair.value_or(single_launch(stages[i], target)));
  }
  if (transform.in_place && fused.size() == 1 && !can_overwrite(fused.front())) return singles;
  return fused.size() < stages.size() && cost_of(fused) < cost_of(singles) ? fused : singles;
}

/// Whether a launch can work on what the one before has left in the place of its own results.
bool keeps_layout(const Launch& launch) {
  const Side& in = launch.stages.front().in;
  const Side& out = launch.stages.back().out;
  return !launch.fusion && can_overwrite(launch) && in.type == out.type &&
         in.is_real == out.is_real && in.points == out.points && in.form == out.form;
}

/// A launch works in place where it can, which spares scratch space and cache. Otherwise two parts
/// of the scratch space take turns.
void assign_places(Recipe& recipe) {
  std::vector<Launch>& launches = recipe.launches;
  // Where each launch writes: 0 is the output, and 1 and 2 are those parts.
  std::vector<std::size_t> parts(launches.size());
  for (std::size_t i = launches.size(); --i > 0;) {
    const bool spoils_input =
        i == 1 && parts[i] == 0 && recipe.is_in_place && !can_overwrite(launches[0]);
    parts[i - 1] = keeps_layout(launches[i]) && !spoils_input ? parts[i] : parts[i] % 2 + 1;
  }
  std::array<std::size_t, 3> bytes{};  // of the rings, and of the two parts
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const Launch& launch = launches[i];
    const Stage& last = launch.stages.back();
    bytes[0] = std::max(
        bytes[0], launch.ring_offset_bytes(launch.stages.size() - 1) + launch.progress_bytes());
    if (parts[i] > 0) bytes[parts[i]] = std::max(bytes[parts[i]], last.rows * last.out.row_bytes());
  }
  const std::array<Place, 3> places{
      {{Place::output},
       {Place::scratch, round_up(bytes[0], 256)},
       {Place::scratch, round_up(bytes[0], 256) + round_up(bytes[1], 256)}}};
  recipe.scratch_bytes = places[2].offset_bytes + bytes[2];
  for (std::size_t i = 0; i < launches.size(); ++i) {
    Launch& launch = launches[i];
    launch.from =
        i > 0 ? launches[i - 1].to : Place{recipe.is_in_place ? Place::output : Place::input};
    launch.to = places[parts[i]];
    if (launch.from == launch.to && launch.reading == Caching::normal)
      launch.reading = Caching::coherent;
  }
}

}  // namespace

Recipe plan_launches(const Transform& transform, const Target& target) {
  const Arrays arrays = arrays_of(transform);
  Recipe recipe{.launches = cheapest_launches(transform, target),
                .is_in_place = transform.in_place,
                .input_bytes = arrays.input.span_bytes(),
                .output_bytes = arrays.output.span_bytes()};
  if (transform.kind == Kind::convolve_real || transform.kind == Kind::convolve_complex) {
    recipe.filter_bytes =
        Array{transform.type, false, arrays.spectrum.axes}.span_bytes() / transform.batch;
  }
  assign_places(recipe);
  for (const Launch& launch : recipe.launches) {
    if (launch.blocks() > std::numeric_limits<int>::max()) {
      throw Unsupported("the batch needs more than 2^31 blocks");
    }
  }
  return recipe;
}

std::string describe(const Recipe& recipe) {
  std::string text;
  for (const Launch& launch : recipe.launches) {
    for (const Stage& stage : launch.stages) {
      const Schedule& schedule = stage.schedule;
      if (!text.empty()) text += &stage == &launch.stages.front() ? "; " : " + ";
      text += std::to_string(stage.length) + (schedule.uses_bluestein ? " by Bluestein" : "") +
              (stage.is_round_trip() ? " and back" : "");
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
