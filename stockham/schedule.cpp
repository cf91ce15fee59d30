#include <bit>
#include <set>

#include "planner.hpp"

namespace stockham {
namespace {

using Radices = std::vector<std::size_t>;

constexpr std::size_t unit_warps = 48;
constexpr std::size_t unit_blocks = 16;
constexpr std::size_t max_passes = 6;
/// No block holds more, which spares the search.
constexpr std::size_t longest_line = 1U << 15U;
/// Beyond those that are wanted, this many schedules have their bank conflicts counted.
constexpr std::size_t most_recounted = 24;
/// What the driver may keep of a block's shared memory.
constexpr std::size_t spare_shared_bytes = 1024;

constexpr std::size_t largest_composite_radix(bool in_f64) { return in_f64 ? 20 : largest_radix; }

/// Falling lists of `count` radices whose product is n.
void factorise(std::size_t n, std::size_t count, std::size_t largest, std::size_t largest_composite,
               Radices& begun, std::vector<Radices>& found) {
  if (count == 0) {
    if (n == 1) found.push_back(begun);
    return;
  }
  for (std::size_t radix = std::min(n, largest); radix > 1; --radix) {
    if (n % radix != 0 || (radix > largest_composite && prime_factors(radix).size() > 1)) continue;
    begun.push_back(radix);
    factorise(n / radix, count - 1, radix, largest_composite, begun, found);
    begun.pop_back();
  }
}

/// Those with the fewest passes, and with up to `spare_passes` more.
std::vector<Radices> radix_lists(std::size_t size, std::size_t spare_passes, bool in_f64) {
  if (size == 1) return {{1}};
  std::vector<Radices> lists;
  Radices begun;
  for (std::size_t count = 1;
       count <= (lists.empty() ? max_passes : lists.front().size() + spare_passes); ++count) {
    factorise(size, count, largest_radix, largest_composite_radix(in_f64), begun, lists);
  }
  return lists;
}

/// The halves are those of the first pass's outputs, and after that each thread must stay in one.
bool can_exchange_by_halves(const Stage& stage, const Schedule& schedule) {
  const std::size_t radix = schedule.radices.front();
  return schedule.tile_lines == 1 && radix % 2 == 0 && schedule.line_threads % radix == 0 &&
         !schedule.algorithm->transposes && !schedule.stages_input && !schedule.stages_output &&
         !stage.pairs_rows() && stage.plane_rows == 1;
}

/// Returns false if the tile does not fit in shared memory.
bool fit_shared_memory(const Stage& stage, const Target& target, Schedule& schedule) {
  std::size_t most_turns = 1;
  if (target.splits_exchanges) most_turns = can_exchange_by_halves(stage, schedule) ? 4 : 2;
  std::size_t bytes = schedule.tile_lines * (schedule.size() + 1) * stage.complex_bytes();
  while (bytes + spare_shared_bytes > target.block_shared_bytes &&
         schedule.exchange_turns < most_turns) {
    schedule.exchange_turns *= 2;
    bytes /= 2;
  }
  if (stage.pairs_rows()) bytes = std::max(bytes, 2 * schedule.threads() * stage.complex_bytes());
  bytes += spare_shared_bytes + pairing_bytes(stage, schedule, target);
  schedule.resident_blocks =
      std::clamp<std::size_t>(target.unit_shared_bytes / bytes, 1, unit_blocks);
  return bytes <= target.block_shared_bytes;
}

/// Returns false if not even one block's points fit in the registers. Spilling costs far more than
/// a block less, so the estimate is generous.
bool fit_registers(const Stage& stage, const Target& target, Schedule& schedule) {
  const std::size_t point_words = stage.complex_bytes() / 4;
  const std::size_t working = schedule.points_held() * point_words;
  // In an exchange by halves, a quarter of the words have yet to leave when the first ones arrive.
  const std::size_t waiting =
      schedule.waiting_points * point_words + (schedule.exchange_turns == 4 ? working / 4 : 0);
  schedule.registers =
      working + waiting + std::min<std::size_t>(working / 2, 40) + schedule.other_registers;
  while (schedule.resident_blocks > 1 &&
         (schedule.register_limit(target) < schedule.registers ||
          schedule.resident_blocks * schedule.warps(target) > unit_warps)) {
    --schedule.resident_blocks;
  }
  // The butterfly of a large prime needs its inputs until it has made its last output.
  const std::size_t largest = std::ranges::max(schedule.radices);
  const bool is_at_limit = schedule.resident_blocks == 1;
  const std::size_t kept =
      is_at_limit && largest > 16 && rough_part(largest, 16) > 1 ? largest * point_words / 2 : 0;
  return working + waiting <= target.most_point_registers &&
         working + waiting + kept + 28 <= schedule.register_limit(target);
}

/// Fills in all but radices, threads and lines. Returns false if the device cannot run it.
bool complete(const Stage& stage, const Target& target, Schedule& schedule) {
  const auto is_short = [&](std::size_t run) {
    return !target.is_cpu && !stage.writes_across() && run * stage.complex_bytes() < 32;
  };
  const std::size_t first_run = stage.length / schedule.radices.front();
  schedule.stages_input = is_short(first_run) && !stage.pairs_rows();
  schedule.stages_output =
      stage.untangles() ||
      is_short(schedule.algorithm->transposes ? first_run
                                              : schedule.size() / schedule.radices.back());
  schedule.shares_column_reads =
      target.has_shuffle && stage.in.form == Form::packed_columns && !stage.reads_across() &&
      schedule.threads() % target.warp_threads == 0 && schedule.line_threads % 2 == 0 &&
      first_run % schedule.line_threads == 0;
  if (!schedule.algorithm->arrange(stage, schedule) ||
      !fit_shared_memory(stage, target, schedule) || !fit_registers(stage, target, schedule)) {
    return false;
  }
  schedule.cost_ns = cost_ns(stage, schedule, target);
  return true;
}

/// One butterfly of some pass a thread, or a few.
std::set<std::size_t> line_thread_counts(std::size_t size, const Radices& radices,
                                         std::size_t most_rounds) {
  std::set<std::size_t> counts;
  for (const std::size_t radix : radices) {
    for (std::size_t rounds = 1; rounds <= most_rounds; ++rounds) {
      counts.insert(divide_up(size / radix, rounds));
    }
  }
  return counts;
}

/// The passes go along the rows and then across them. The one that ends the rows may also do the
/// first radix across, which can save an exchange.
std::vector<Radices> plane_radix_lists(std::size_t length, std::size_t rows, bool in_f64) {
  std::vector<Radices> lists;
  const auto add = [&](std::size_t row_legs, std::size_t leg_rows, std::size_t spare_passes) {
    const std::vector<Radices> alongs = radix_lists(length / row_legs, spare_passes, in_f64);
    for (const Radices& across : radix_lists(rows / leg_rows, spare_passes, in_f64)) {
      for (const Radices& along : alongs) {
        // The first radix sets how long the runs are in which a plane is read.
        Radices& radices = lists.emplace_back(along.rbegin(), along.rend());
        if (leg_rows > 1) radices.push_back(row_legs * leg_rows);
        if (leg_rows < rows) radices.insert(radices.end(), across.begin(), across.end());
      }
    }
  };
  add(1, 1, 1);
  if (lists.empty()) return lists;
  const std::size_t plain_passes = lists.front().size();
  const auto plain_lists = static_cast<std::ptrdiff_t>(lists.size());
  for (const std::size_t row_legs : divisors(length)) {
    for (const std::size_t leg_rows : divisors(rows)) {
      if (row_legs > 1 && row_legs < length && leg_rows > 1 &&
          row_legs * leg_rows <= largest_composite_radix(in_f64)) {
        add(row_legs, leg_rows, 0);
      }
    }
  }
  lists.erase(std::remove_if(lists.begin() + plain_lists, lists.end(),
                             [&](const Radices& each) { return each.size() > plain_passes; }),
              lists.end());
  return lists;
}

std::vector<Radices> radix_lists(const Stage& stage, std::size_t length,
                                 const Algorithm& algorithm) {
  if (stage.plane_rows > 1) {
    return plane_radix_lists(length, stage.plane_rows, stage.computes_in_f64);
  }
  std::vector<Radices> lists = radix_lists(length, length <= 64 ? 2 : 1, stage.computes_in_f64);
  if (algorithm.has_least_radix_first) {
    for (Radices& radices : lists) std::ranges::reverse(radices);
  }
  return lists;
}

std::set<std::size_t> tile_sizes(const Stage& stage, const Target& target,
                                 std::size_t line_threads) {
  std::set<std::size_t> sizes;
  for (std::size_t lines = 1; lines * line_threads <= target.block_threads; lines *= 2) {
    sizes.insert(lines);
    // Lines that lie end to end need no alignment, so any count that fills the warps will do.
    if (!stage.writes_across()) sizes.insert(std::bit_floor(lines * line_threads) / line_threads);
  }
  // A GPU's block should fill most of a warp.
  const std::size_t least_threads =
      target.is_cpu ? 1 : std::min(target.warp_threads * 3 / 4, target.block_threads / 2);
  std::erase_if(sizes, [&](std::size_t lines) {
    return lines * line_threads < std::max<std::size_t>(least_threads, 1);
  });
  return sizes;
}

void add_schedules(const Stage& stage, const Target& target, const Algorithm& algorithm,
                   const Radices& radices, std::vector<Schedule>& found) {
  for (const std::size_t line_threads :
       line_thread_counts(product(radices), radices, stage.plane_rows > 1 ? 3 : 2)) {
    for (const std::size_t lines : tile_sizes(stage, target, line_threads)) {
      Schedule schedule{.algorithm = &algorithm,
                        .radices = radices,
                        .line_threads = line_threads,
                        .tile_lines = lines};
      if (complete(stage, target, schedule)) found.push_back(std::move(schedule));
    }
  }
}

/// A real row whose first pass is one or two butterflies is staged on its way in and out, and takes
/// a tenth longer than its estimate. That is worth it only where no schedule reads it directly.
void drop_thin_first_passes(const Stage& stage, std::vector<Schedule>& schedules) {
  if (!stage.untangles() || stage.plane_rows > 1 ||
      std::ranges::all_of(schedules, &Schedule::stages_input)) {
    return;
  }
  std::erase_if(schedules, [&](const Schedule& each) {
    return each.stages_input && stage.length <= 2 * each.radices.front();
  });
}

}  // namespace

std::vector<Schedule> schedules_for(const Stage& stage, const Target& target) {
  std::vector<Schedule> found;
  if (stage.line_points() > longest_line) return found;
  for (const Algorithm* algorithm : all_algorithms()) {
    if (algorithm->has_two_axes != (stage.inner_length > 1)) continue;
    for (const std::size_t length : algorithm->lengths(stage)) {
      std::vector<Schedule> own;
      for (const Radices& radices : radix_lists(stage, length, *algorithm)) {
        add_schedules(stage, target, *algorithm, radices, own);
      }
      drop_thin_first_passes(stage, own);
      std::ranges::move(own, std::back_inserter(found));
    }
  }
  return found;
}

/// Counting bank conflicts is slow, so it stops once no schedule that is left could be kept.
std::vector<Schedule> cheapest(std::vector<Schedule> schedules, std::size_t count, Stage stage,
                               const Target& target) {
  std::ranges::stable_sort(schedules, {}, &Schedule::cost_ns);
  schedules.resize(std::min(schedules.size(), count + most_recounted));
  std::vector<Schedule> kept;
  for (Schedule& schedule : schedules) {
    if (kept.size() == count && schedule.cost_ns >= kept.back().cost_ns) break;
    stage.schedule = schedule;
    schedule.bank_conflicts = shared_layout(stage, target).conflicts;
    schedule.cost_ns = cost_ns(stage, schedule, target);
    kept.insert(std::ranges::upper_bound(kept, schedule.cost_ns, {}, &Schedule::cost_ns), schedule);
    kept.resize(std::min(kept.size(), count));
  }
  return kept;
}

bool take_cheapest(Stage& stage, std::vector<Schedule> schedules, const Target& target) {
  schedules = cheapest(std::move(schedules), 1, stage, target);
  if (!schedules.empty()) stage.schedule = schedules.front();
  return !schedules.empty();
}

}  // namespace stockham
