#include <cmath>

#include "planner.hpp"

namespace stockham {
namespace {

/// Twiddling a point and passing it through shared memory.
constexpr double exchange_cost = 14;
/// This much arithmetic hides behind the transfer.
constexpr double hidden_cost = 90;
constexpr std::size_t sector_bytes = 32;
constexpr double cache_line_bytes = 128;

double butterfly_cost(std::size_t radix) {
  double cost = 0;
  std::size_t previous = 1;
  for (const std::size_t prime : prime_factors(radix)) {
    const auto p = static_cast<double>(prime);
    cost += prime == 2 ? 2 : (p - 1) * (p + 4) / p;
    if (prime == previous) cost += prime == 2 ? 0.4 : 1.5;  // twiddles
    previous = prime;
  }
  return cost;
}

double arithmetic_cost(const Stage& stage, const Schedule& schedule) {
  const std::size_t size = schedule.size();
  const double exchange =
      exchange_cost * std::pow(1.3, static_cast<double>(schedule.exchange_turns - 1));
  double cost = -exchange;
  for (const std::size_t radix : schedule.radices) {
    // An idle thread's warp may be idle as a whole, and then costs less than a busy one.
    const double idle = ratio(schedule.points_in_pass(radix) * schedule.line_threads, size) - 1;
    cost += (butterfly_cost(radix) + exchange) * (1 + 0.7 * idle);
  }
  if (schedule.uses_bluestein) cost = (4 * cost + 20) * ratio(size, stage.length);
  if (stage.is_round_trip()) cost = 2 * cost + 8;
  return cost + exchange * (schedule.stages_input + schedule.stages_output) / 2;
}

/// Runs that other blocks continue cost more than runs that the same threads continue, and most of
/// all when two blocks each write part of a sector.
double access_cost(const Stage& stage, const Schedule& schedule, const Target& target,
                   bool writes) {
  if (writes ? schedule.stages_output : schedule.stages_input) return 0;
  const std::size_t point_bytes = stage.complex_bytes();
  if (!(writes ? stage.writes_across() : stage.reads_across())) {
    const std::size_t radix =
        writes && !stage.transposes(schedule) ? schedule.radices.back() : schedule.radices.front();
    const std::size_t run = std::min(schedule.line_threads, schedule.size() / radix);
    return 0.4 * std::pow(cache_line_bytes / static_cast<double>(run * point_bytes), 2);
  }
  const double shortness =
      cache_line_bytes / static_cast<double>(schedule.tile_lines * point_bytes);
  const std::size_t step = stage.rest * stage.columns * (writes ? stage.parts : 1);
  const bool is_aligned = step * point_bytes % sector_bytes == 0 &&
                          (writes ? stage.out : stage.in).row_bytes() % sector_bytes == 0;
  return 0.75 * std::pow(shortness, 2.5) +
         (is_aligned ? 0 : (writes && !target.meets_in_cache ? 50 : 12) * shortness);
}

/// Few blocks cannot overlap their loads with each other's arithmetic, few warps cannot hide each
/// other's latency, and a thread with many points takes long to start and to finish.
double latency_cost(const Stage& stage, const Schedule& schedule) {
  const std::size_t threads = schedule.resident_blocks * schedule.threads();
  const double words_held = ratio(schedule.points_held() * stage.complex_bytes(), 4);
  const auto [least, most] = std::minmax_element(schedule.radices.begin(), schedule.radices.end());
  // Arithmetic bounds Bluestein's algorithm, and a warp of doubles keeps the arithmetic units twice
  // as long.
  const std::size_t warp_shortage =
      schedule.uses_bluestein ? (stage.computes_in_f64 ? 20000 : 40000) : 1000;
  return ratio(schedule.stages_output ? 12 : 5, schedule.resident_blocks) +
         ratio(warp_shortage, threads) + ratio(32, schedule.threads()) + 0.09 * words_held +
         0.1 * static_cast<double>(*most - *least);
}

}  // namespace

double cost_of(const Stage& stage, const Schedule& schedule, const Target& target) {
  double arithmetic = arithmetic_cost(stage, schedule);
  if (target.is_cpu) {
    return arithmetic + ratio(schedule.points_held(), 4) + ratio(16, schedule.threads());
  }
  arithmetic *= ratio(schedule.warps() * warp_threads, schedule.threads());
  const double spills = schedule.registers > schedule.register_limit()
                            ? static_cast<double>(schedule.registers - schedule.register_limit())
                            : 0;
  return std::max(arithmetic - hidden_cost, 0.0) + 0.13 * arithmetic +
         spills * (schedule.uses_bluestein ? 3 : 0.5) +
         access_cost(stage, schedule, target, false) + access_cost(stage, schedule, target, true) +
         latency_cost(stage, schedule);
}

}  // namespace stockham
