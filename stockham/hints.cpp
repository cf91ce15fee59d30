// What a launch tells the device beside its work. None of it changes a result.

#include "planner.hpp"

namespace stockham {
namespace {

/// What lies between two launches, as a share of L2. From the first of these on, the input and the
/// output would push it out. From the others on, it does not stay whatever they do.
constexpr double least_share_crowded = 0.45;
constexpr double most_share_kept_from_input = 1.2;
constexpr double most_share_kept_from_output = 1.6;

bool transposes(const Launch& launch) {
  return std::ranges::any_of(launch.stages,
                             [](const Stage& each) { return each.schedule.algorithm->transposes; });
}

void add_prefetches(Launch& launch, const Target& target) {
  const Stage& stage = launch.stages.front();
  // After a prefetch, that compiler assumes that any write may change the tables. Untangling reads
  // them between its writes, and would then wait for each entry in turn.
  const bool would_stall = target.compiler == Compiler::nvidia_opencl && stage.untangles();
  const std::size_t resident = target.units * launch.resident_blocks();
  launch.prefetches_tables = target.has_prefetch && !would_stall && launch.blocks() <= 4 * resident;

  const bool has_rows_end_to_end = !stage.writes_across() && stage.in.rows.size() == 1 &&
                                   stage.in.rows.front().stride <= 2 * stage.in.points;
  const bool has_slow_rows = transposes(launch) && has_rows_end_to_end;
  const bool has_large_planes = stage.plane_rows > 1 && launch.resident_blocks() <= 2 &&
                                stage.in.stride == 1 && !stage.in.extent && !would_stall &&
                                stage.in.form != Form::half_spectrum &&
                                stage.share_of_cache(target) > 1;
  const bool prefetches =
      target.has_prefetch && !launch.fusion && (has_slow_rows || has_large_planes);
  launch.prefetch_tiles = prefetches ? resident / 2 : 0;
}

void set_caching(Launch& launch, const Target& target) {
  launch.keeps_tables = target.has_cache_hints && transposes(launch) &&
                        launch.stages.front().schedule.algorithm->may_keep_tables(launch, target);
  const bool streams =
      launch.fusion || (target.has_cache_hints && transposes(launch) && launch.prefetch_tiles > 0);
  launch.reading = launch.writing = streams ? Caching::once : Caching::normal;
  if (!streams && (launch.from == launch.to || launch.starts_early)) {
    launch.reading = Caching::coherent;
  }
}

void keep_in_cache(Launch& first, Launch& last, const Target& target) {
  const Stage& stage = first.stages.front();
  const double share = stage.share_of_cache(target);
  if (share < least_share_crowded) return;
  if (share < most_share_kept_from_input && stage.in.form != Form::packed_spectrum) {
    first.reading = Caching::once;
  }
  if (share < most_share_kept_from_output) last.writing = Caching::once;
}

}  // namespace

void add_hints(Recipe& recipe, const Target& target) {
  std::vector<Launch>& launches = recipe.launches;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    Launch& launch = launches[i];
    // A fused launch follows the zeroing of its counts, and its blocks must keep their order.
    if (i > 0 && !launch.fusion) {
      launches[i - 1].lets_next_start = launch.starts_early = target.has_dependent_launch;
      // Mirrored writes are slower in reverse.
      launch.is_reversed = !target.is_cpu && !launches[i - 1].is_reversed &&
                           launch.stages.front().out.form != Form::half_spectrum;
    }
    add_prefetches(launch, target);
    set_caching(launch, target);
  }
  if (target.has_cache_hints && launches.size() > 1) {
    keep_in_cache(launches.front(), launches.back(), target);
  }
}

}  // namespace stockham
