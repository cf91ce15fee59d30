#include "compare/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "compare/differences.hpp"
#include "report/figures.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// A fleet has some 10^5 cases, so one case convicts a device only this many deviations out.
constexpr double deviations_for_one_case = 6;
/// The bar for a device's median over all its cases, of which a fleet has far fewer.
constexpr double deviations_for_a_device = 4;

/// One device's time for one case, against its group's. Both numbers are of the logarithm.
struct Standing {
  const std::string* name;
  double time_s;
  double group_s;
  double excess;
  double noise;
};

/// Of two values, the median would be half way to the slow one.
double typical(const std::vector<double>& values) {
  return values.size() == 2 ? std::min(values[0], values[1]) : median(values);
}

/// Two values say nothing of their spread that is not the very difference in question.
double spread_among(const std::vector<double>& logs) {
  return logs.size() > 2 ? robust_deviation(logs) : 0;
}

double median_of(const std::vector<Standing>& standings, double Standing::*field) {
  std::vector<double> values;
  values.reserve(standings.size());
  for (const Standing& standing : standings) values.push_back(standing.*field);
  return median(std::move(values));
}

void add_slow_cases(FleetDevice& device, std::vector<Standing> standings, double least_excess,
                    double spread_of_devices) {
  const double excess = median_of(standings, &Standing::excess);
  const double noise =
      median_of(standings, &Standing::noise) / std::sqrt(static_cast<double>(standings.size()));
  const bool slow_throughout =
      excess > std::max(least_excess, deviations_for_a_device * std::max(noise, spread_of_devices));
  device.ratio = std::exp(excess);
  std::stable_sort(standings.begin(), standings.end(),
                   [](const Standing& a, const Standing& b) { return a.excess > b.excess; });
  for (const Standing& standing : standings) {
    if (standing.excess <= least_excess) break;
    if (slow_throughout || standing.excess > deviations_for_one_case * standing.noise) {
      device.evidence.push_back(
          {.name = *standing.name, .time_s = standing.time_s, .group_s = standing.group_s});
    }
  }
}

/// Each reading's median, and the reasons for throttling that most of the cards have.
CardState usual_state(const std::vector<const CardState*>& states) {
  std::map<std::string, std::vector<double>> readings;
  std::map<std::vector<std::string>, std::size_t> reasons;
  for (const CardState* state : states) {
    for (const auto& [key, value] : state->readings) readings[key].push_back(value);
    ++reasons[state->throttle_reasons];
  }
  CardState usual;
  for (const auto& [key, values] : readings) usual.readings[key] = median(values);
  for (const auto& [listed, count] : reasons) {
    if (2 * count > states.size()) usual.throttle_reasons = listed;
  }
  return usual;
}

/// Holds each outlier's state against that of the group's sound cards.
void add_causes(const std::vector<std::size_t>& group, std::vector<FleetDevice>& devices) {
  std::vector<const CardState*> sound;
  for (const std::size_t member : group) {
    const FleetDevice& device = devices[member];
    if (device.state && device.evidence.empty()) sound.push_back(&*device.state);
  }
  const CardState usual = usual_state(sound);
  for (const std::size_t member : group) {
    FleetDevice& device = devices[member];
    if (!device.state || device.evidence.empty()) continue;
    for (const Difference& entry : state_differences(usual, *device.state)) {
      if (entry.next.empty()) continue;
      device.causes.push_back(
          fmt::format("{} {}{}", entry.what, entry.next,
                      entry.base.empty() ? "" : ", against the group's " + entry.base));
    }
  }
}

}  // namespace

void Fleet::add(const Report& report) {
  ++reports_;
  if (!report.complete) notes_.push_back(report.source + " is incomplete.");
  for (const Unavailable& entry : report.unavailable) {
    unavailable_[entry.what].push_back(report.source);
  }
  std::map<std::pair<std::string, std::string>, std::size_t> positions;
  bool verified = false;
  for (const Result& result : report.results) {
    const DeviceRecord* record = device_of(report, result);
    const std::string& model = record != nullptr ? record->name : result.device;
    const std::string& host = result.host.empty() && record != nullptr ? record->host : result.host;
    Group& group = groups_[{model, result.backend}];
    const auto [entry, is_new] = positions.insert({{host, result.device}, devices_.size()});
    if (is_new) {
      group.devices.push_back(devices_.size());
      devices_.push_back({report.source, host, result.device, model});
      if (record != nullptr) devices_.back().state = record->state;
      if (record != nullptr && was_shared(report, *record)) {
        devices_.back().causes.emplace_back("another process had the card open");
      }
    }
    if (is_failure(result.status)) {
      devices_[entry->second].evidence.push_back({result.name, result.status, result.message});
    } else if (result.status == Status::pass) {
      verified = true;
      Run& run = group.cases[{result.name, report.settings.cache}].emplace_back(
          Run{entry->second, std::nullopt});
      if (time_of(result)) run.time = estimate_time(*result.time, report.settings.in_process);
    }
  }
  if (!verified) notes_.push_back(report.source + " has no verified case.");
}

FleetGroup Fleet::judge_group(const Group& group, double threshold,
                              std::vector<FleetDevice>& devices) {
  FleetGroup summary{.devices = group.devices.size()};
  std::map<std::size_t, std::vector<Standing>> standings;
  for (const auto& [key, runs] : group.cases) {
    summary.shared_cases += runs.size() > 1 ? 1 : 0;
    std::vector<double> logs;
    std::vector<double> own_noises;
    for (const Run& run : runs) {
      if (!run.time) continue;
      logs.push_back(std::log(run.time->median_s));
      own_noises.push_back(run.time->deviation /
                           std::sqrt(static_cast<double>(run.time->processes)));
    }
    if (logs.size() < 2) continue;
    const double centre = typical(logs);
    // A few devices can agree by chance, so the noise between their own rounds counts too.
    const double noise = std::max({assumed_noise, spread_among(logs), median(own_noises)});
    std::size_t i = 0;
    for (const Run& run : runs) {
      if (!run.time) continue;
      standings[run.device].push_back({&key.first, run.time->median_s, std::exp(centre),
                                       logs[i] - centre, std::max(noise, own_noises[i])});
      ++i;
    }
  }

  std::vector<double> excesses;
  excesses.reserve(standings.size());
  for (const auto& [device, own] : standings) excesses.push_back(median_of(own, &Standing::excess));
  const double spread = spread_among(excesses);
  for (auto& [device, own] : standings) {
    add_slow_cases(devices[device], std::move(own), std::log1p(threshold), spread);
  }
  add_causes(group.devices, devices);
  return summary;
}

/// A node whose GPU has gone has no device left to be an outlier.
std::vector<std::string> Fleet::unevenly_available() const {
  std::vector<std::string> notes;
  for (const auto& [what, sources] : unavailable_) {
    if (sources.size() >= reports_) continue;
    const auto named = std::span(sources).first(std::min<std::size_t>(sources.size(), 10));
    notes.push_back(fmt::format("{} was not available in {} of {} reports: {}{}", what,
                                sources.size(), reports_, fmt::join(named, ", "),
                                named.size() < sources.size() ? ", …" : ""));
  }
  return notes;
}

FleetVerdict Fleet::judge(double threshold) const {
  FleetVerdict verdict{.outliers = devices_, .notes = notes_};
  for (const auto& [key, group] : groups_) {
    FleetGroup& summary =
        verdict.groups.emplace_back(judge_group(group, threshold, verdict.outliers));
    std::tie(summary.model, summary.backend) = key;
  }
  std::erase_if(verdict.outliers,
                [](const FleetDevice& device) { return device.evidence.empty(); });
  std::stable_partition(
      verdict.outliers.begin(), verdict.outliers.end(),
      [](const FleetDevice& it) { return is_failure(it.evidence.front().status); });
  for (std::string& note : unevenly_available()) verdict.notes.push_back(std::move(note));
  return verdict;
}

}  // namespace gpugauge
