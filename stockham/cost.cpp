// Estimates of time, which only have to rank plans. Most terms grow with the points that the
// busiest multiprocessor gets. The others are latencies, which decide for a problem too small to
// fill the device.

#include <cmath>
#include <numeric>

#include "planner.hpp"

namespace stockham {
namespace {

/// In instructions a point: twiddling it and passing it through shared memory, a bank conflict in
/// each such pass, untangling it, a spilt register, and what hides behind reading and writing it.
constexpr double exchange_cost = 14;
constexpr double conflict_cost = 8;
constexpr double untangling_cost = 8;
constexpr double spill_cost = 1;
constexpr double hidden_cost = 90;
/// What an instruction takes for each point, and reading and writing a point in L2 and in memory of
/// the usual speed. These set only the shape of `overlapped_work`.
constexpr double instruction_ns = 0.0045;
constexpr double cached_point_ns = 0.35;
constexpr double memory_point_ns = 0.7;
/// A multiprocessor starts at most one block in this time, however little the block does.
constexpr double block_start_ns = 80;
constexpr std::size_t sector_bytes = 32;
constexpr double cache_line_bytes = 128;

/// By radix.
std::array<double, 33> butterfly_costs() {
  std::array<double, 33> costs{};
  for (std::size_t radix = 2; radix < costs.size(); ++radix) {
    std::size_t previous = 1;
    for (const std::size_t prime : prime_factors(radix)) {
      const auto p = static_cast<double>(prime);
      costs[radix] += prime == 2 ? 2 : (p - 1) * (p + 4) / p;
      if (prime == previous) costs[radix] += prime == 2 ? 0.4 : 1.5;  // twiddles
      previous = prime;
    }
  }
  return costs;
}

Work work_of(const Stage& stage, const Schedule& schedule) {
  static const auto butterflies = butterfly_costs();
  const std::size_t size = schedule.size();
  double exchange = exchange_cost;
  for (std::size_t turn = 1; turn < schedule.exchange_turns; ++turn) exchange *= 1.3;
  double cost = -exchange;
  for (const std::size_t radix : schedule.radices) {
    // An idle thread's warp may be idle as a whole, and then costs less than a busy one.
    const double idle = ratio(schedule.points_in_pass(radix) * schedule.line_threads, size) - 1;
    cost += (butterflies.at(radix) + exchange) * (1 + 0.7 * idle);
  }
  const Work own = schedule.algorithm->work(
      stage, schedule, {cost, static_cast<double>(schedule.radices.size() - 1), exchange});
  const int stagings = schedule.stages_input + schedule.stages_output;
  return {own.instructions + exchange * (schedule.stages_input + schedule.stages_output / 2.0),
          own.exchanges + stagings, exchange};
}

/// If all multiprocessors had an equal share.
double points_a_unit(const Stage& stage, const Target& target) {
  return ratio(stage.lines_in(stage.rows) * stage.line_points() * stage.complex_bytes(),
               8 * target.units);
}

/// On the busiest multiprocessor.
std::size_t blocks_a_unit(const Stage& stage, const Schedule& schedule, const Target& target) {
  return divide_up(divide_up(stage.lines_in(stage.rows), schedule.tile_lines), target.units);
}

class Estimate {
 public:
  Estimate(const Stage& stage, const Schedule& schedule, const Target& target, bool is_fused)
      : stage_(stage),
        schedule_(schedule),
        target_(target),
        is_fused_(is_fused),
        is_cached_(!is_fused && stage.written_bytes() <= target.cache_bytes * 2 / 3),
        unit_blocks_(blocks_a_unit(stage, schedule, target)),
        // A double is twice the bytes, and keeps the arithmetic units twice as long.
        tile_points_(ratio(schedule.tile_lines * stage.line_points() * stage.complex_bytes(), 8)),
        work_(work_of(stage, schedule)),
        arithmetic_(work_.instructions *
                    ratio(schedule.warps(target) * target.warp_threads, schedule.threads())),
        transfer_(
            ratio(stage.in.point_bytes() + stage.out.point_bytes(), 2 * stage.complex_bytes())) {
    add_work();
    add_access(/*writes=*/false);
    add_access(/*writes=*/true);
    add_occupancy();
    if (!is_fused) add_latency();
  }

  Terms terms{};

 private:
  void add(Term term, double amount) { terms[static_cast<std::size_t>(term)] += amount; }
  void add_a_point(Term term, double amount) {
    add(term, amount * tile_points_ * static_cast<double>(unit_blocks_));
  }

  /// What arithmetic adds to the transfer. The two overlap, and the better the more blocks there
  /// are.
  [[nodiscard]] double overlapped_work(double transfer_ns) const {
    const std::size_t limit = schedule_.register_limit(target_);
    const double instructions =
        arithmetic_ + conflict_cost * schedule_.bank_conflicts +
        (stage_.real_length > 0 ? untangling_cost : 0) +
        spill_cost * static_cast<double>(std::max(schedule_.registers, limit) - limit);
    const double work_ns =
        instructions * instruction_ns * (1 + ratio(2, schedule_.resident_blocks));
    return std::cbrt(std::pow(work_ns, 3) + std::pow(transfer_ns, 3)) - transfer_ns;
  }

  void add_work() {
    const double memory = transfer_ * ratio(Target().unit_bytes_per_ns, target_.unit_bytes_per_ns);
    const bool stays_in_cache = is_fused_ || is_cached_;
    add(Term::points, points_a_unit(stage_, target_));
    if (!is_fused_) {
      add_a_point(is_cached_ ? Term::cached_transfer : Term::memory_transfer,
                  is_cached_ ? transfer_ : memory);
      add_a_point(Term::cache_misses,
                  memory * std::clamp(stage_.share_of_cache(target_) - 0.3, 0.0, 1.5));
    }
    add_a_point(Term::overlapped_work, overlapped_work(stays_in_cache ? transfer_ * cached_point_ns
                                                                      : memory * memory_point_ns));
    if (!is_cached_) {
      add_a_point(Term::exposed_arithmetic, std::max(arithmetic_ - hidden_cost * memory, 0.0));
    }
    if (stays_in_cache) add_a_point(Term::cached_exchanges, work_.exchanges);
    add_a_point(Term::bank_conflicts, schedule_.bank_conflicts);
    add_a_point(Term::planes, stage_.plane_rows > 1 ? 1 : 0);
    for (const auto& [term, amount] : schedule_.algorithm->terms(stage_, schedule_, arithmetic_)) {
      add_a_point(term, amount);
    }
    // A long filter comes from L2.
    add_a_point(Term::filter_reads,
                ratio(stage_.filter.use == Filtering::on_reading, schedule_.resident_blocks));
  }

  /// Runs that other blocks continue cost more than runs that the same threads continue, and most
  /// of all when two blocks each touch part of a sector.
  void add_access(bool writes) {
    const View& view = writes ? stage_.out : stage_.in;
    if (!(writes ? stage_.writes_across() : stage_.reads_across())) {
      if (writes ? schedule_.stages_output : schedule_.stages_input) return;
      const std::size_t butterflies =
          writes && !schedule_.algorithm->transposes
              ? schedule_.size() / schedule_.radices.back()
              : schedule_.size() / stage_.plane_rows / schedule_.radices.front();
      const std::size_t run_bytes =
          std::min(schedule_.line_threads, butterflies) * view.point_bytes();
      return add_a_point(
          Term::short_runs_along,
          transfer_ * std::pow(cache_line_bytes / static_cast<double>(run_bytes), 2));
    }
    const std::size_t bytes = stage_.columns > 1 ? view.number_bytes() : view.point_bytes();
    const double shortness = cache_line_bytes / static_cast<double>(schedule_.tile_lines * bytes);
    if (is_cached_) add_a_point(Term::cached_short_runs, transfer_ * std::pow(shortness, 1.5));
    if (writes && is_fused_) {
      add_a_point(Term::fused_short_runs, transfer_ * std::max(shortness - 1, 0.0));
    }
    if (!is_cached_ && !is_fused_) add_a_point(Term::runs_across, transfer_ * shortness);
    const std::size_t step = stage_.rest * stage_.columns * (writes ? stage_.parts : 1);
    if (step * bytes % sector_bytes != 0 || view.row_bytes() % sector_bytes != 0) {
      add_a_point(Term::misaligned, shortness);
    }
  }

  /// Few blocks cannot overlap their loads with each other's arithmetic, and a thread with many
  /// points takes long to start and to finish.
  void add_occupancy() {
    const std::size_t blocks = schedule_.resident_blocks;
    add_a_point(Term::few_blocks, ratio(1, blocks));
    if (is_fused_) add_a_point(Term::fused_tiles, 1 / tile_points_);
    const double words = ratio(schedule_.points_held() * stage_.complex_bytes(), 4);
    add_a_point(Term::words_held, words * words);
    if (is_fused_) add_a_point(Term::fused_words, std::max(words - 48, 0.0));
    if (stage_.untangles()) add_a_point(Term::untangled_words, words);
  }

  /// The first blocks all read, compute and write at the same time, so nothing overlaps.
  void add_latency() {
    add(Term::thread_instructions,
        arithmetic_ * ratio(stage_.line_points(), schedule_.line_threads));
    add(Term::passes, static_cast<double>(schedule_.radices.size() + schedule_.stages_input +
                                          schedule_.stages_output));
  }

  const Stage& stage_;
  const Schedule& schedule_;
  const Target& target_;
  bool is_fused_;
  bool is_cached_;
  std::size_t unit_blocks_;
  double tile_points_;
  Work work_;
  /// Its instructions, with those of a last warp's idle threads.
  double arithmetic_;
  /// The bytes that a point moves, over those of reading and writing one complex number.
  double transfer_;
};

void add_to(Terms& sum, const Terms& terms) {
  std::ranges::transform(sum, terms, sum.begin(), std::plus());
}

Terms terms_of(const Launch& launch, const Target& target) {
  Terms sum{};
  const auto add = [&](Term term, double amount) { sum[static_cast<std::size_t>(term)] += amount; };
  add(launch.starts_early ? Term::early_launch : Term::launch, 1);
  for (std::size_t i = 0; i < launch.stages.size(); ++i) {
    const Stage& stage = launch.stages[i];
    add_to(sum, Estimate(stage, stage.schedule, target, launch.fusion.has_value()).terms);
    if (!launch.fusion) continue;
    // While a block waits for another, only its neighbours keep the multiprocessor busy.
    const double points = points_a_unit(stage, target);
    add(Term::few_fused_blocks, points * ratio(1, launch.resident_blocks()));
    add(Term::idle_fused_threads, points * (ratio(launch.threads(), stage.schedule.threads()) - 1));
    // The more of the cache the rings take, the more of them goes through memory after all.
    if (i > 0) {
      add(Term::large_rings,
          points * std::pow(ratio(launch.scratch_bytes(), target.cache_bytes), 2));
    }
  }
  return sum;
}

double weighed(const Terms& terms, const Target& target) {
  return std::inner_product(terms.begin(), terms.end(), target.weights.begin(), 0.0);
}

}  // namespace

double cost_ns(const Stage& stage, const Schedule& schedule, const Target& target) {
  if (!target.is_cpu) {
    const double work_ns =
        weighed(Estimate(stage, schedule, target, target.meets_in_cache).terms, target);
    const double starts_ns =
        block_start_ns * static_cast<double>(blocks_a_unit(stage, schedule, target));
    return std::max(work_ns, starts_ns) + target.weights[static_cast<std::size_t>(Term::launch)];
  }
  const double instructions = 150 + work_of(stage, schedule).instructions +
                              ratio(schedule.points_held(), 4) + ratio(16, schedule.threads());
  return instructions * static_cast<double>(stage.lines_in(2 * stage.rows) * stage.line_points()) /
         16;
}

Terms terms_of(const Recipe& recipe, const Target& target) {
  Terms sum{};
  for (const Launch& launch : recipe.launches) add_to(sum, terms_of(launch, target));
  return sum;
}

double cost_ns(const Recipe& recipe, const Target& target) {
  if (!target.is_cpu) return weighed(terms_of(recipe, target), target);
  double sum = 0;
  for (const Launch& launch : recipe.launches) sum += launch.stages.front().schedule.cost_ns;
  return sum;
}

}  // namespace stockham
