#include "compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "compare/circumstances.hpp"
#include "report/figures.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

struct Judgement {
  Change verdict;
  Interval interval;
};

/// Gives new over base, or base over new if `swapped`. With `steady`, it leaves out the disturbed
/// rounds of the side that is divided by.
using Ratios = std::function<RoundRatios(bool swapped, bool steady)>;

Rise rise_in(const Ratios& ratios, bool swapped, double bound) {
  const Rise plain = rise_above(ratios(swapped, false), bound);
  if (plain.is_shown) return plain;
  const Rise steady = rise_above(ratios(swapped, true), bound);
  return steady.is_shown ? steady : plain;
}

/// The threshold is a factor either way, so swapping the reports swaps `slower` and `faster`.
Judgement judge(const Ratios& ratios, double threshold) {
  const double upper = 1 + threshold;
  Interval interval = interval_of(ratios(false, false));
  if (interval.ratio > upper) {
    const Rise rise = rise_in(ratios, false, upper);
    interval.low = std::min(interval.ratio, rise.low);
    return {rise.is_shown ? Change::slower : Change::unclear, interval};
  }
  if (interval.ratio < 1 / upper) {
    const Rise rise = rise_in(ratios, true, upper);
    interval.high = std::max(interval.ratio, 1 / rise.low);
    return {rise.is_shown ? Change::faster : Change::unclear, interval};
  }
  const bool is_inside = interval.low >= 1 / upper && interval.high <= upper;
  return {is_inside ? Change::same : Change::unclear, interval};
}

Judgement judge_apart(const TimeEstimate& base, const TimeEstimate& next, double threshold) {
  return judge(
      [&](bool swapped, bool steady) {
        const TimeEstimate& divisor = swapped ? next : base;
        return separate_ratios(steady ? without_disturbed_rounds(divisor) : divisor,
                               swapped ? base : next);
      },
      threshold);
}

Judgement judge_in_turns(const Timing& base, const Timing& next, double tick_s, double threshold) {
  return judge(
      [&](bool swapped, bool steady) {
        Timing divisor{.rounds = (swapped ? next : base).rounds};
        Timing dividend{.rounds = (swapped ? base : next).rounds};
        if (steady) drop_disturbed_rounds(divisor, dividend);
        return paired_ratios(divisor, dividend, tick_s, confidence_of_a_look);
      },
      threshold);
}

/// One round has no spread, and a run that was cut short may have left a side a round behind.
bool rounds_pair(const Timing& base, const Timing& next) {
  const std::size_t count = base.rounds.size();
  return count > 1 && next.rounds.size() == count && round_medians(base).size() == count &&
         round_medians(next).size() == count;
}

std::string fate_of(const Result& result) {
  return fmt::format("{}{}{}", name_of(result.status), result.message.empty() ? "" : ": ",
                     result.message);
}

/// Empty if they can be.
std::string why_times_cannot_compare(const ComparedCase& row, const Report& base,
                                     const Report& next) {
  if (!row.base_s && !row.next_s) return "untimed in both reports";
  if (!row.base_s) return "untimed in the base report";
  if (!row.next_s) return "untimed in the new report";
  if (base.origin == next.origin && base.settings.cache != next.settings.cache) {
    return fmt::format("timed under other cache settings: {} and {}", name_of(base.settings.cache),
                       name_of(next.settings.cache));
  }
  if (base.origin == next.origin && row.base->name == row.next->name &&
      is_timed_from_outside(*row.base) != is_timed_from_outside(*row.next)) {
    return fmt::format("timed on other clocks: the {}'s and the {}'s",
                       name_of(row.base->time.value().clock),
                       name_of(row.next->time.value().clock));
  }
  return "";
}

/// Of another tool's figures for the two sides, the best kind that both have.
std::optional<std::pair<Timing, Timing>> like_figures(const Timing& base, const Timing& next) {
  for (const TimeFigure& before : base.figures) {
    const auto after = std::ranges::find(next.figures, before.name, &TimeFigure::name);
    if (after == next.figures.end()) continue;
    return std::pair(Timing{.rounds = {{before.time_s}}, .figures = {before}},
                     Timing{.rounds = {{after->time_s}}, .figures = {*after}});
  }
  return std::nullopt;
}

void compare_times(ComparedCase& row, const Report& base, const Report& next, double threshold) {
  row.reason = why_times_cannot_compare(row, base, next);
  if (!row.reason.empty()) return;
  const auto tick_s = [](const Report& report, const Result& result) {
    const DeviceRecord* device = device_of(report, result);
    return device != nullptr ? device->ceilings.clock_tick_s.value_or(0) : 0;
  };
  const double base_tick_s = tick_s(base, *row.base);
  const double next_tick_s = tick_s(next, *row.next);
  const Timing& whole_before = row.base->time.value();
  const Timing& whole_after = row.next->time.value();
  const auto like = like_figures(whole_before, whole_after);
  if (like) {
    row.base_s = like->first.figures.front().time_s;
    row.next_s = like->second.figures.front().time_s;
  } else if (!whole_before.figures.empty() && !whole_after.figures.empty()) {
    row.reason = fmt::format("timed in different ways: {} and {}", whole_before.figures[0].name,
                             whole_after.figures[0].name);
    return;
  }
  const Timing& before = like ? like->first : whole_before;
  const Timing& after = like ? like->second : whole_after;
  // Only a case and its own twin took turns: not the rivals that `versus` and `--best` pair.
  row.in_turns = took_turns(base, next) && row.base->name == row.next->name &&
                 row.base->device == row.next->device;
  const Judgement judgement =
      row.in_turns && rounds_pair(before, after)
          ? judge_in_turns(before, after, std::max(base_tick_s, next_tick_s), threshold)
          : judge_apart(estimate_time(before, base.settings.in_process, base_tick_s),
                        estimate_time(after, next.settings.in_process, next_tick_s), threshold);
  row.interval = judgement.interval;
  row.verdict = judgement.verdict;
  if (row.verdict == Change::unclear) row.reason = "too noisy to tell; more rounds would help";
}

/// Only the end-to-end time and the loop are measured in every round. For a single figure, the
/// noise is taken to be that of the case's kernel times, and at least what is usual for the metric.
TimeEstimate estimate_figure(const Report& report, const Result& result, Metric metric) {
  constexpr double usual_planning_noise = 0.1;
  const Timing& timing = result.time.value();
  Timing by_round;
  const bool is_loop = metric == Metric::loop;
  for (const double round_s : is_loop ? timing.loop_rounds_s : timing.end_to_end_rounds_s) {
    if ((is_loop || metric == Metric::end_to_end) && round_s > 0) {
      by_round.rounds.push_back({round_s});
    }
  }
  const bool has_rounds = by_round.rounds.size() > 1;
  TimeEstimate estimate = estimate_time(has_rounds ? by_round : timing, report.settings.in_process);
  estimate.median_s = value_of(result, metric).value_or(1);
  const double shift = std::log(estimate.median_s) - mean(estimate.logs);
  for (double& value : estimate.logs) value += shift;
  if (has_rounds) return estimate;
  return {.median_s = estimate.median_s,
          .logs = {std::log(estimate.median_s)},
          .deviation = metric == Metric::plan ? usual_planning_noise : estimate.deviation};
}

void compare_figures(ComparedCase& row, const Report& base, const Report& next, double threshold,
                     Metric metric) {
  if (!row.base_s || !row.next_s) {
    row.reason = fmt::format(
        "with no {} figure in {}", name_of(metric),
        row.base_s ? "the new report" : (row.next_s ? "the base report" : "either report"));
    return;
  }
  const Judgement judgement = judge_apart(estimate_figure(base, *row.base, metric),
                                          estimate_figure(next, *row.next, metric), threshold);
  row.interval = judgement.interval;
  row.verdict = judgement.verdict;
  if (row.verdict == Change::unclear) row.reason = "too noisy to tell";
}

void allow_for_machine(ComparedCase& row, const Report& base, const Report& next,
                       double threshold) {
  const bool is_slower = row.verdict == Change::slower;
  if ((!is_slower && row.verdict != Change::faster) || took_turns(base, next) ||
      row.base->name != row.next->name) {
    return;
  }
  const MachineChange change = is_slower ? machine_slowdown(*row.base, base, *row.next, next)
                                         : machine_slowdown(*row.next, next, *row.base, base);
  const double ratio = row.interval.value().ratio;
  if (std::max(ratio, 1 / ratio) > change.factor * (1 + threshold)) return;
  row.verdict = Change::unclear;
  row.reason = fmt::format("in the {} run, {}", is_slower ? "new" : "base", change.cause);
}

void add_means(Comparison& comparison) {
  std::vector<double> all;
  std::map<std::string, std::vector<double>> by_workload;
  for (const ComparedCase& row : comparison.rows) {
    if (!row.interval) continue;
    const bool on_gpus = device_type_of(*comparison.base, *row.base) == DeviceType::gpu &&
                         device_type_of(*comparison.next, *row.next) == DeviceType::gpu;
    if (comparison.gpus_only && !on_gpus) continue;
    all.push_back(row.interval->ratio);
    by_workload[row.next->workload].push_back(row.interval->ratio);
  }
  if (!all.empty()) comparison.overall = {"", all.size(), geometric_mean(all)};
  for (const auto& [workload, ratios] : by_workload) {
    comparison.workloads.push_back({workload, ratios.size(), geometric_mean(ratios)});
  }
}

}  // namespace

std::string_view name_of(Change change) {
  constexpr std::array names{"broken", "missing", "slower", "unclear",     "faster",
                             "fixed",  "new",     "same",   "not-compared"};
  return names.at(static_cast<std::size_t>(change));
}

std::size_t Comparison::count(Change verdict) const {
  return std::count_if(rows.begin(), rows.end(),
                       [verdict](const ComparedCase& row) { return row.verdict == verdict; });
}

std::size_t Comparison::matched() const {
  return rows.size() - count(Change::missing) - count(Change::added);
}

std::size_t Comparison::timed() const {
  return std::count_if(rows.begin(), rows.end(),
                       [](const ComparedCase& row) { return row.interval.has_value(); });
}

bool Comparison::lists(const ComparedCase& row) const {
  if (!options.changed_only) return true;
  if (row.verdict != Change::same && row.verdict != Change::not_compared) return true;
  const auto& before = row.base->accuracy;
  const auto& after = row.next->accuracy;
  return before && after &&
         (after->error > allowed_error(*before) || before->error > allowed_error(*after));
}

bool took_turns(const Report& base, const Report& next) {
  return !base.settings.pairing.empty() && base.settings.pairing == next.settings.pairing;
}

bool needs_more_rounds(const Result& base, const Result& next, double threshold, double tick_s) {
  if (!time_of(base) || !time_of(next)) return false;
  const Timing& before = base.time.value();
  const Timing& after = next.time.value();
  if (!rounds_pair(before, after)) {
    return judge_apart(estimate_time(before, false, tick_s), estimate_time(after, false, tick_s),
                       threshold)
               .verdict != Change::same;
  }
  const Change verdict = judge_in_turns(before, after, tick_s, threshold).verdict;
  if (verdict == Change::unclear || verdict == Change::same) return verdict == Change::unclear;
  // Every look is another chance of a false alarm, so only a change beyond doubt ends the rounds.
  constexpr double beyond_doubt = 0.999;
  const Interval sure = interval_of(paired_ratios(before, after, tick_s, beyond_doubt));
  return sure.low <= 1 && sure.high >= 1;
}

ComparedCase compare_case(Pair pair, const Report& base, const Report& next, double threshold,
                          Metric metric) {
  ComparedCase row{std::move(pair)};
  row.metric = metric;
  if (row.base != nullptr) row.base_s = value_of(*row.base, metric);
  if (row.next != nullptr) row.next_s = value_of(*row.next, metric);
  if (row.base == nullptr || row.next == nullptr) {
    row.verdict = row.base == nullptr ? Change::added : Change::missing;
    if (row.either().status != Status::pass) row.reason = fate_of(row.either());
  } else if (row.base->status == Status::pass && row.next->status == Status::pass) {
    row.reason = problem_change(row, base, next);
    row.is_other_problem = !row.reason.empty();
    if (row.is_other_problem) return row;
    if (metric == Metric::time) {
      compare_times(row, base, next, threshold);
    } else {
      compare_figures(row, base, next, threshold, metric);
    }
    allow_for_machine(row, base, next, threshold);
  } else if (row.base->status == Status::pass) {
    row.verdict = Change::broken;
    row.reason = "now " + fate_of(*row.next);
  } else if (row.next->status == Status::pass) {
    row.verdict = Change::fixed;
    row.reason = "was " + fate_of(*row.base);
  } else {
    const bool failed = is_failure(row.base->status) && is_failure(row.next->status);
    row.reason = fmt::format("{}: was {}, now {}", failed ? "failed in both" : "passed in neither",
                             name_of(row.base->status), name_of(row.next->status));
  }
  return row;
}

Comparison compare_reports(const Report& base, const Report& next, const CompareOptions& options) {
  Comparison comparison{.base = &base,
                        .next = &next,
                        .options = options,
                        .differences = run_differences(base, next),
                        .gpus_only = has_gpu(base) && has_gpu(next)};
  for (Pair& pair : options.best ? pair_best(base, next, comparison.gpus_only, options.metric)
                                 : pair_cases(base, next)) {
    comparison.rows.push_back(
        compare_case(std::move(pair), base, next, options.threshold, options.metric));
  }
  add_means(comparison);
  return comparison;
}

std::vector<std::string> caveats(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const Report* report : {comparison.base, comparison.next}) {
    if (report->origin != Origin::gpugauge) {
      notes.push_back(fmt::format("{} is not verified: {} checks no result.", report->source,
                                  name_of(report->origin)));
    }
    if (!report->complete) notes.push_back(fmt::format("{} is incomplete.", report->source));
  }

  std::size_t weak = 0;
  std::size_t flagged = 0;
  std::size_t on_two_clocks = 0;
  for (const ComparedCase& row : comparison.rows) {
    if (!row.interval) continue;
    on_two_clocks += row.metric == Metric::time &&
                             is_timed_from_outside(*row.base) != is_timed_from_outside(*row.next)
                         ? 1
                         : 0;
    weak += row.interval->weak ? 1 : 0;
    flagged += row.base->warnings.empty() && row.next->warnings.empty() ? 0 : 1;
  }
  if (weak != 0) {
    notes.push_back(fmt::format(
        "The verdict is weaker for {} of {}: {}, so the noise between processes is a guess.", weak,
        comparison.timed(),
        comparison.options.metric == Metric::time ? "a file has one process only"
                                                  : "a file has only one figure for the case"));
  }
  if (on_two_clocks != 0) {
    notes.push_back(
        fmt::format("In {} of {}, one time is on the host's clock and includes launching, and the "
                    "other is not.",
                    on_two_clocks, comparison.timed()));
  }
  if (flagged != 0) {
    notes.push_back(fmt::format("The run flagged a time as doubtful in {} of {}; `show` says why.",
                                flagged, comparison.timed()));
  }
  if (const std::size_t unclear = comparison.count(Change::unclear); unclear != 0) {
    const auto rounds =
        std::max(comparison.base->settings.rounds, comparison.next->settings.rounds);
    std::string more;
    const Metric metric = comparison.options.metric;
    if (metric == Metric::energy || metric == Metric::plan) {
      more = "";  // Only the first round measures these.
    } else if (took_turns(*comparison.base, *comparison.next)) {
      more = "this --threshold and more --max-rounds in the run, ";
    } else if (comparison.next->origin == Origin::gpugauge) {
      more = fmt::format("run --against, --rounds {} in both runs, ",
                         std::max<std::uint64_t>(3, 2 * rounds));
    }
    notes.push_back(
        fmt::format("{} unclear: too noisy to tell. Try {}a quieter machine, or a wider threshold.",
                    unclear, more));
  }
  return notes;
}

}  // namespace gpugauge
