#include <array>
#include <cmath>
#include <future>
#include <limits>

#include "planner.hpp"

namespace stockham {

namespace {

/// Fused blocks wait for each other, so they must be small enough for several to share a unit.
constexpr std::size_t fused_block_threads = 256;
constexpr std::array<std::size_t, 2> fused_block_shared_bytes{36U << 10U, 72U << 10U};
/// The rings hold several groups, and must stay in the cache beside the input and the output.
constexpr std::size_t groups_in_cache = 85;
constexpr std::size_t least_groups_in_cache = 6;
constexpr std::size_t most_fused_stages = 4;
constexpr std::size_t most_outlines = 5;
constexpr std::size_t most_alternatives = 8;

/// Gives the stage its cheapest schedule that uses most of a launch's threads, if it has one.
bool fill_block(Stage& stage, std::size_t threads, const Target& target) {
  std::vector<Schedule> schedules = schedules_for(stage, target);
  std::erase_if(schedules, [&](const Schedule& each) {
    return each.threads() > threads || 4 * each.threads() <= 3 * threads ||
           each.resident_blocks == 1;
  });
  return take_cheapest(stage, std::move(schedules), target);
}

Fusion fusion_of(Launch launch, const Target& target) {
  Fusion& fusion = launch.fusion.emplace(Fusion{.lag = 0});
  fusion.group_units =
      std::max<std::size_t>(target.cache_bytes / groups_in_cache / launch.group_bytes(0), 1);
  // A block should seldom find that the group it waits for is still running.
  const double steps_in_flight = ratio(target.units * launch.resident_blocks(), launch.blocks());
  fusion.groups = divide_up(launch.units(), fusion.group_units);
  fusion.lag = static_cast<std::size_t>(std::ceil(1.4 * steps_in_flight));
  fusion.ring_groups = fusion.lag + static_cast<std::size_t>(std::ceil(steps_in_flight));
  return fusion;
}

std::optional<Launch> fused_launch(std::vector<Stage> stages, const Target& target) {
  Launch launch{.stages = std::move(stages), .fusion = Fusion{}};
  const std::size_t unit_bytes = launch.group_bytes(0);
  if (launch.units() * unit_bytes < target.cache_bytes / 3 * 2 ||
      unit_bytes > target.cache_bytes / least_groups_in_cache) {
    return std::nullopt;
  }
  const std::size_t threads = launch.threads();
  for (Stage& stage : launch.stages) {
    if (rough_part(stage.length) > 1 || !fill_block(stage, threads, target)) return std::nullopt;
  }
  if (launch.resident_blocks() == 1) return std::nullopt;
  launch.fusion = fusion_of(launch, target);
  if (launch.ring_offset_bytes(launch.stages.size() - 1) > target.cache_bytes / 3 * 2) {
    return std::nullopt;
  }
  return launch;
}

/// A fused launch has read the whole of a unit before it writes any of it.
bool can_overwrite(const Launch& launch) {
  const Stage& first = launch.stages.front();
  const Stage& last = launch.stages.back();
  if (!launch.fusion) return can_overwrite(first);
  const auto has_own_rows = [](const View& view) {
    const std::size_t column_stride = std::ranges::max(view.columns, {}, &Dimension::stride).stride;
    return view.rows.size() == 1 && view.rows.back().stride > std::max(view.stride, column_stride);
  };
  return has_own_rows(first.in) && has_own_rows(last.out) &&
         first.rows * first.in.row_bytes() == last.rows * last.out.row_bytes();
}

/// Fuses up to `most` stages into a launch, wherever it can.
std::vector<Launch> launches_of(const std::vector<Stage>& stages, std::size_t most,
                                const Target& target) {
  std::vector<Launch> launches;
  for (auto first = stages.begin(); first != stages.end();) {
    std::optional<Launch> launch;
    auto last =
        first + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(most), stages.end() - first);
    while (last > first + 1 && !(launch = fused_launch({first, last}, target))) --last;
    launches.push_back(launch.value_or(Launch{.stages = {*first}}));
    first = last;
  }
  return launches;
}

/// The routes to fuse, each with the limits of its blocks.
std::vector<std::pair<Route, Target>> routes_in_cache(const Transform& transform,
                                                      const Target& target, Planes planes) {
  std::vector<std::pair<std::future<Route>, Target>> searches;
  Target small = target;
  small.block_threads = std::min(target.block_threads, fused_block_threads);
  small.meets_in_cache = true;
  const auto search = [&](const Target& costs) {
    searches.emplace_back(std::async(plan_stages, transform, costs, planes), small);
  };
  for (const std::size_t shared_bytes : fused_block_shared_bytes) {
    small.block_shared_bytes = std::min(target.block_shared_bytes, shared_bytes);
    search(small);
  }
  // A stage's cost leaves out its ring, so those searches can miss a route of fewer stages.
  Target through_memory = small;
  through_memory.meets_in_cache = false;
  if (planes.rows == 1) search(through_memory);
  std::vector<std::pair<Route, Target>> routes;
  routes.reserve(searches.size());
  for (auto& [route, limits] : searches) routes.emplace_back(route.get(), limits);
  return routes;
}

/// The stages for one choice of planes: a launch each, and fused.
std::vector<std::vector<Launch>> ways_to_launch(const Transform& transform, const Target& target,
                                                Planes planes) {
  const Route plain = plan_stages(transform, target, planes);
  if (plain.empty()) return {};
  std::vector<std::vector<Launch>> ways;
  const auto add = [&](std::vector<Launch> launches) {
    for (Launch& launch : launches) {
      Stage& stage = launch.stages.front();
      if (!launch.fusion) take_cheapest(stage, schedules_for(stage, target), target);
    }
    ways.push_back(std::move(launches));
  };
  ways.push_back(launches_of(plain, 1, target));

  const auto are_smooth = [](const Stage& first, const Stage& second) {
    return rough_part(first.length * second.length) == 1;
  };
  if (!target.has_ordered_blocks || std::ranges::adjacent_find(plain, are_smooth) == plain.end() ||
      arrays_of(transform).spectrum.need().bytes < target.cache_bytes / 2) {
    return ways;
  }
  for (const auto& [stages, small] : routes_in_cache(transform, target, planes)) {
    for (const std::size_t most : {std::size_t{2}, most_fused_stages}) {
      std::vector<Launch> launches = launches_of(stages, most, small);
      if (launches.size() < stages.size()) add(std::move(launches));
    }
  }
  return ways;
}

/// Whether a launch can work on what the one before has left in the place of its own results.
bool keeps_layout(const Launch& launch) {
  const View& in = launch.stages.front().in;
  const View& out = launch.stages.back().out;
  return !launch.fusion && can_overwrite(launch) && in.type == out.type &&
         in.is_real == out.is_real && in.points == out.points && in.form == out.form &&
         in.extent == out.extent;
}

/// A launch works in place where it can, which spares scratch space and cache. Otherwise two parts
/// of the scratch space take turns.
void assign_places(Recipe& recipe) {
  std::vector<Launch>& launches = recipe.launches;
  // Where each launch writes: 0 is the output, and 1 and 2 are those parts.
  std::vector<std::size_t> parts(launches.size());
  for (std::size_t i = launches.size(); --i > 0;) {
    const bool overwrites_input =
        i == 1 && parts[i] == 0 && recipe.is_in_place && !can_overwrite(launches[0]);
    parts[i - 1] = keeps_layout(launches[i]) && !overwrites_input ? parts[i] : parts[i] % 2 + 1;
  }
  std::array<std::size_t, 3> bytes{};  // of the rings, and of the two parts
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const Launch& launch = launches[i];
    const Stage& last = launch.stages.back();
    bytes[0] = std::max(bytes[0], launch.scratch_bytes());
    if (parts[i] > 0) bytes[parts[i]] = std::max(bytes[parts[i]], last.rows * last.out.row_bytes());
  }
  const std::array<Place, 3> places{
      {{Role::output},
       {Role::scratch, round_up(bytes[0], 256)},
       {Role::scratch, round_up(bytes[0], 256) + round_up(bytes[1], 256)}}};
  recipe.needs[Role::scratch] = {places[2].offset_bytes + bytes[2],
                                 launches.front().stages.front().complex_bytes()};
  for (std::size_t i = 0; i < launches.size(); ++i) {
    Launch& launch = launches[i];
    launch.from =
        i > 0 ? launches[i - 1].to : Place{recipe.is_in_place ? Role::output : Role::input};
    launch.to = places[parts[i]];
  }
}

}  // namespace

void add_if_new(std::vector<Recipe>& recipes, Recipe recipe) {
  const auto is_same = [&](const Recipe& other) { return have_same_choices(recipe, other); };
  if (std::ranges::none_of(recipes, is_same)) recipes.push_back(std::move(recipe));
}

std::vector<Recipe> outlines(const Transform& transform, const Target& target) {
  const Arrays arrays = arrays_of(transform);
  const Recipe empty{.is_in_place = transform.in_place,
                     .needs = {arrays.input.need(), arrays.output.need(),
                               arrays.filter ? arrays.filter->need() : Need{}}};
  std::vector<Recipe> recipes;
  const auto add = [&](std::vector<Launch> launches) {
    if (transform.in_place && launches.size() == 1 && !can_overwrite(launches.front())) return;
    Recipe recipe = empty;
    recipe.launches = std::move(launches);
    assign_places(recipe);
    add_hints(recipe, target);
    add_if_new(recipes, std::move(recipe));
  };
  std::vector<Planes> ways = ways_to_planes(transform);
  ways.insert(ways.begin(), Planes{});
  std::vector<std::future<std::vector<std::vector<Launch>>>> searches;
  searches.reserve(ways.size());
  for (const Planes planes : ways) {
    searches.push_back(std::async(ways_to_launch, transform, target, planes));
  }
  for (auto& search : searches) {
    for (std::vector<Launch>& launches : search.get()) add(std::move(launches));
  }
  std::ranges::stable_sort(recipes, {},
                           [&](const Recipe& recipe) { return cost_ns(recipe, target); });
  return recipes;
}

Recipe rescheduled(Recipe recipe, std::size_t launch, const Schedule& schedule,
                   const Target& target) {
  recipe.launches[launch].stages.front().schedule = schedule;
  add_hints(recipe, target);
  return recipe;
}

std::vector<Recipe> plan_recipes(const Transform& transform, const Target& target) {
  std::vector<Recipe> recipes = outlines(transform, target);
  recipes.resize(std::min(recipes.size(), most_outlines));
  // The others are the first outline, with each stage's second schedule, its third, and so on.
  const Recipe best = recipes.front();
  std::vector<Recipe> others(most_alternatives - recipes.size(), best);
  for (std::size_t i = 0; i < best.launches.size(); ++i) {
    if (best.launches[i].fusion) continue;
    const Stage& stage = best.launches[i].stages.front();
    const std::vector<Schedule> schedules =
        cheapest(schedules_for(stage, target), others.size() + 1, stage, target);
    for (std::size_t rank = 1; rank <= others.size() && rank < schedules.size(); ++rank) {
      others[rank - 1] = rescheduled(others[rank - 1], i, schedules[rank], target);
    }
  }
  for (Recipe& other : others) add_if_new(recipes, std::move(other));
  return recipes;
}

std::pair<Recipe, std::size_t> choose_recipe(const Transform& transform, const Target& target,
                                             const Options& options) {
  const std::vector<Recipe> recipes = plan_recipes(transform, target);
  if (options.alternative >= recipes.size()) {
    throw Unsupported("this transform has " + std::to_string(recipes.size()) +
                      " alternatives on this device");
  }
  for (const Launch& launch : recipes[options.alternative].launches) {
    if (launch.blocks() > std::numeric_limits<int>::max()) {
      throw Unsupported("the batch needs more than 2^31 blocks");
    }
  }
  return {recipes[options.alternative], recipes.size()};
}

}  // namespace stockham
