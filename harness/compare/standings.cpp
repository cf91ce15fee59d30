#include "compare/standings.hpp"

#include <algorithm>
#include <cmath>

#include "compare/columns.hpp"
#include "compare/comparison.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

using Best = ByMetric<const Result*>;

/// One problem's best results on the base and on a rival.
struct Match {
  Best base;
  Best rival;
  ByMetric<std::optional<double>> doubts{};

  [[nodiscard]] const Result& fastest_base() const { return *base.of(Metric::time); }
  [[nodiscard]] const Result& fastest_rival() const { return *rival.of(Metric::time); }
};

void keep_best(Best& best, const Result& result) {
  for (const Metric metric : card_metrics) {
    const auto value = value_of(result, metric);
    const Result*& holder = best.of(metric);
    if (value && (holder == nullptr || value < value_of(*holder, metric))) holder = &result;
  }
}

int known_ceilings(const DeviceRecord* device) {
  if (device == nullptr) return -1;
  const Ceilings& its = device->ceilings;
  return (its.copy_bytes_per_s ? 1 : 0) + (its.f16_flops_per_s ? 1 : 0);
}

void count_host_wins(Entrant& entrant, const std::map<std::string, Best>& on_host) {
  for (const auto& [problem, best] : entrant.best) {
    const Result* own = best.of(Metric::end_to_end);
    const Result* host =
        on_host.contains(problem) ? on_host.at(problem).of(Metric::end_to_end) : nullptr;
    if (own == nullptr || host == nullptr) continue;
    ++entrant.also_on_host;
    if (value_of(*host, Metric::end_to_end) < value_of(*own, Metric::end_to_end)) {
      ++entrant.host_wins;
    }
  }
}

/// They are named after their models.
std::vector<Entrant> entrants_in(const Report& report) {
  const bool with_gpu = has_gpu(report);
  std::vector<Entrant> entrants;
  std::map<std::string, Best> on_host;
  for (const Result& result : report.results) {
    const bool is_ranked = ranked_time_of(result).has_value();
    if (with_gpu && device_type_of(report, result) != DeviceType::gpu) {
      if (is_ranked) keep_best(on_host[problem_of(result)], result);
      continue;
    }
    const DeviceRecord* device = device_of(report, result);
    const std::string model = with_gpu && device != nullptr ? device->name : "";
    const auto known = std::ranges::find(entrants, model, &Entrant::name);
    Entrant& entrant =
        known != entrants.end() ? *known : entrants.emplace_back(Entrant{model, &report});
    if (known_ceilings(device) > known_ceilings(entrant.device)) entrant.device = device;
    if (is_ranked) keep_best(entrant.best[problem_of(result)], result);
    entrant.skipped += result.status == Status::skipped ? 1 : 0;
    entrant.failures += is_failure(result.status) ? 1 : 0;
  }
  for (Entrant& entrant : entrants) count_host_wins(entrant, on_host);
  return entrants;
}

/// `figure(best, is_rival)` gives one side's figure. Matches that lack one are left out.
template <class Figure>
std::optional<double> mean_ratio(const std::vector<Match>& matches, const Figure& figure) {
  std::vector<double> ratios;
  for (const Match& match : matches) {
    const double base = std::optional<double>(figure(match.base, false)).value_or(0);
    const double rival = std::optional<double>(figure(match.rival, true)).value_or(0);
    if (base > 0 && rival > 0) ratios.push_back(rival / base);
  }
  return ratios.empty() ? std::nullopt : std::optional(geometric_mean(std::move(ratios)));
}

Tally tally_of(std::string name, const std::vector<Match>& matches) {
  Tally tally{std::move(name), matches.size()};
  for (const Metric metric : card_metrics) {
    tally.ratios.of(metric) = mean_ratio(matches, [metric](const Best& best, bool) {
      return best.of(metric) != nullptr ? value_of(*best.of(metric), metric) : std::nullopt;
    });
    // A round is slow for many problems at once, so their doubts do not average out.
    std::vector<double> doubts;
    for (const Match& match : matches) {
      if (const auto doubt = match.doubts.of(metric)) doubts.push_back(*doubt);
    }
    tally.doubts.of(metric) = doubts.empty() ? 0 : median(std::move(doubts));
  }
  return tally;
}

std::string usual_winner(const std::vector<Match>& matches, Best Match::*side) {
  std::map<std::string, std::size_t> wins;
  for (const Match& match : matches) ++wins[(match.*side).of(Metric::time)->impl];
  return std::ranges::max_element(wins, {}, [](const auto& it) { return it.second; })->first;
}

double floor_for(Bound bound, const Floors& floors) {
  return std::array{floors.memory_s, floors.arithmetic_s, floors.launch_s, 0.0}.at(
      static_cast<std::size_t>(bound));
}

/// Upload and download of the implementation that is best end to end.
double transfers_s(const Best& best) {
  const Result* result = best.of(Metric::end_to_end);
  if (result == nullptr || !result->time) return 0;
  return result->time->upload_s.value_or(0) + result->time->download_s.value_or(0);
}

double transfer_share(const std::vector<Match>& matches, Best Match::*side) {
  std::vector<double> shares;
  for (const Match& match : matches) {
    const Best& best = match.*side;
    if (const double moving_s = transfers_s(best); moving_s > 0) {
      const double whole_s = value_of(*best.of(Metric::end_to_end), Metric::end_to_end).value_or(0);
      shares.push_back(moving_s / std::max(moving_s, whole_s));
    }
  }
  return shares.empty() ? 0 : median(std::move(shares));
}

void add_workloads(Duel& duel, const std::vector<Match>& matches) {
  std::map<std::string, std::vector<Match>> groups;
  for (const Match& match : matches) {
    const std::string& title = std::max(match.fastest_base().title, match.fastest_rival().title);
    groups[title.empty() ? match.fastest_base().workload : title].push_back(match);
  }
  for (const auto& [workload, group] : groups) {
    Tally& tally = duel.workloads.emplace_back(tally_of(workload, group));
    tally.base_impl = usual_winner(group, &Match::base);
    tally.rival_impl = usual_winner(group, &Match::rival);
  }
  duel.overall = tally_of("all workloads", matches);
  for (const Metric metric : card_metrics) {
    std::vector<double> ratios;
    for (const Tally& tally : duel.workloads) {
      if (const auto ratio = tally.ratios.of(metric)) ratios.push_back(*ratio);
    }
    if (!ratios.empty()) duel.overall.ratios.of(metric) = geometric_mean(std::move(ratios));
  }
}

void add_bounds(Duel& duel, const std::vector<Match>& matches, const Report& base,
                const Report& rival) {
  std::map<Bound, std::vector<Match>> groups;
  for (const Match& match : matches) groups[bound_of(base, match.fastest_base())].push_back(match);
  for (const auto& group : groups) {
    const Bound bound = group.first;
    Tally& tally = duel.bounds[bound] = tally_of(std::string(name_of(bound)), group.second);
    tally.ceiling_ratio = mean_ratio(group.second, [&](const Best& best, bool is_rival) {
      return floor_for(bound, floors_of(is_rival ? rival : base, *best.of(Metric::time)));
    });
  }
}

std::optional<Duel> duel_between(const Entrant& base, const Entrant& rival, double threshold) {
  Duel duel;
  std::vector<Match> matches;
  for (const auto& [problem, best] : base.best) {
    if (!rival.best.contains(problem)) continue;
    Match match{best, rival.best.at(problem)};
    const ComparedCase row = compare_case({problem, &match.fastest_base(), &match.fastest_rival()},
                                          *base.report, *rival.report, threshold);
    if (!row.interval) continue;
    for (const Metric metric : card_metrics) {
      if (match.base.of(metric) == nullptr || match.rival.of(metric) == nullptr) continue;
      const auto interval = compare_case({problem, match.base.of(metric), match.rival.of(metric)},
                                         *base.report, *rival.report, threshold, metric)
                                .interval;
      if (!interval) continue;
      match.doubts.of(metric) = std::abs(
          std::log(interval->ratio / (interval->ratio > 1 ? interval->low : interval->high)));
    }
    matches.push_back(match);
    // An interval that only straddles the threshold is `unclear`, but is not noisy.
    const bool is_wide = row.interval->high / row.interval->low > std::pow(1 + threshold, 4);
    duel.noisy += row.verdict == Change::unclear && is_wide ? 1 : 0;
    duel.flagged += row.base->warnings.empty() && row.next->warnings.empty() ? 0 : 1;
  }
  if (matches.empty()) return std::nullopt;
  add_workloads(duel, matches);
  add_bounds(duel, matches, *base.report, *rival.report);
  duel.transfer_ratio =
      mean_ratio(matches, [](const Best& best, bool) { return transfers_s(best); });
  duel.power_ratio = mean_ratio(matches, [](const Best& best, bool) {
    const Result* thriftiest = best.of(Metric::energy);
    return thriftiest != nullptr ? metric_named(*thriftiest, "power_w") : std::nullopt;
  });
  duel.transfer_share =
      std::max(transfer_share(matches, &Match::base), transfer_share(matches, &Match::rival));
  return duel;
}

}  // namespace

std::string_view name_of(Bound bound) {
  constexpr std::array names{"memory", "arithmetic", "launch", "none"};
  return names.at(static_cast<std::size_t>(bound));
}

Bound bound_of(const Report& report, const Result& result) {
  Floors floors = floors_of(report, result);
  // Only multiply-adds reach the arithmetic ceiling. Other instructions get half of it.
  floors.arithmetic_s *= 2;
  const double work_s = std::max(floors.memory_s, floors.arithmetic_s);
  if (2 * (work_s + floors.launch_s) < time_of(result).value_or(0)) return Bound::none;
  if (floors.launch_s > work_s) return Bound::launch;
  return floors.arithmetic_s > floors.memory_s ? Bound::arithmetic : Bound::memory;
}

Standings rank_cards(const std::vector<Report>& reports, double threshold) {
  Standings standings{.threshold = threshold};
  const std::vector<ColumnName> names = name_columns(reports);
  for (std::size_t i = 0; i < reports.size(); ++i) {
    if (reports[i].origin != Origin::gpugauge) continue;
    std::vector<Entrant> found = entrants_in(reports[i]);
    for (Entrant& entrant : found) {
      if (found.size() == 1) {
        entrant.name = names[i].brief;
      } else if (reports.size() > 1) {
        entrant.name += " in " + names[i].brief;
      }
      standings.entrants.push_back(std::move(entrant));
    }
  }
  for (std::size_t rival = 1; rival < standings.entrants.size(); ++rival) {
    if (auto duel = duel_between(standings.entrants[0], standings.entrants[rival], threshold)) {
      duel->rival = rival;
      standings.duels.push_back(std::move(*duel));
    }
  }
  return standings;
}

}  // namespace gpugauge
