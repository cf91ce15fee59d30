#include "compare/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "compare/differences.hpp"
#include "compare/fleet_figures.hpp"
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
void add_causes(const std::vector<std::size_t>& group, std::vector<FleetDevice>& devices,
                const std::vector<const FleetDevice*>& good) {
  std::vector<const CardState*> sound;
  for (const FleetDevice* device : good) {
    if (device->state) sound.push_back(&*device->state);
  }
  for (const std::size_t member : group) {
    const FleetDevice& device = devices[member];
    if (good.empty() && device.state && device.evidence.empty()) sound.push_back(&*device.state);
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
      Node& node = nodes_.try_emplace(host, Node{report.source, {}}).first->second;
      if (record != nullptr) {
        devices_.back().state = record->state;
        devices_.back().pci_bus_id = record->pci_bus_id;
        devices_.back().uuid = record->card;
        read_figures(devices_.back(), *record, report);
        if (record->type == DeviceType::gpu) node.gpus[model][result.backend].insert(result.device);
      }
      if (record != nullptr && was_shared(report, *record)) {
        devices_.back().causes.emplace_back("another process had the card open");
      }
    }
    if (is_failure(result.status)) {
      std::vector<Evidence>& evidence = devices_[entry->second].evidence;
      evidence.insert(std::ranges::find(evidence, Status::pass, &Evidence::status),
                      {result.name, result.status, result.message});
    } else if (result.status == Status::pass) {
      verified = true;
      Run& run = group.cases[{result.name, report.settings.cache}].emplace_back(
          Run{entry->second, std::nullopt});
      if (time_of(result)) run.time = estimate_time(*result.time, report.settings.in_process);
    }
  }
  if (!verified) notes_.push_back(report.source + " has no verified case.");
}

void Fleet::set_baseline(const Report& report) {
  const auto good = std::make_shared<Fleet>();
  good->add(report);
  baseline_ = good;
}

FleetGroup Fleet::judge_group(const Group& group, const Group* good, double threshold,
                              std::vector<FleetDevice>& devices) const {
  FleetGroup summary{.devices = group.devices.size()};
  std::map<std::size_t, std::vector<Standing>> standings;
  for (const auto& [key, runs] : group.cases) {
    const bool is_in_baseline = good != nullptr && good->cases.contains(key);
    summary.shared_cases += runs.size() > 1 || is_in_baseline ? 1 : 0;
    std::vector<double> good_logs;
    for (const Run& run : is_in_baseline ? good->cases.at(key) : std::vector<Run>{}) {
      if (run.time) good_logs.push_back(std::log(run.time->median_s));
    }
    std::vector<double> logs;
    std::vector<double> own_noises;
    for (const Run& run : runs) {
      if (!run.time) continue;
      logs.push_back(std::log(run.time->median_s));
      own_noises.push_back(run.time->deviation /
                           std::sqrt(static_cast<double>(run.time->processes)));
    }
    if (logs.size() < (good_logs.empty() ? 2 : 1)) continue;
    const double centre = typical(good_logs.empty() ? logs : good_logs);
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
  std::vector<FleetDevice*> members;
  members.reserve(group.devices.size());
  for (const std::size_t member : group.devices) members.push_back(&devices[member]);
  std::vector<const FleetDevice*> good_ones;
  for (const std::size_t member : good != nullptr ? good->devices : std::vector<std::size_t>{}) {
    good_ones.push_back(&baseline_->devices_[member]);
  }
  judge_figures(members, good_ones, threshold);
  add_causes(group.devices, devices, good_ones);
  return summary;
}

std::size_t Fleet::Node::count(const std::string& model) const {
  if (!gpus.contains(model)) return 0;
  std::size_t most = 0;
  for (const auto& [backend, ids] : gpus.at(model)) most = std::max(most, ids.size());
  return most;
}

/// A GPU that has gone leaves no device to be an outlier, so its node stands for it.
std::vector<FleetDevice> Fleet::short_nodes() const {
  const std::map<std::string, Node>& models_from = baseline_ ? baseline_->nodes_ : nodes_;
  std::map<std::string, std::vector<std::size_t>> counts;
  for (const auto& [host, node] : models_from) {
    for (const auto& [model, ids] : node.gpus) counts[model].push_back(node.count(model));
  }
  std::vector<FleetDevice> found;
  for (auto& [model, each] : counts) {
    std::ranges::sort(each);
    const std::size_t usual = each[each.size() / 2];
    for (const auto& [host, node] : nodes_) {
      // One with other GPUs is another kind of node, and so is one with none where most have none.
      const bool is_of_kind =
          node.gpus.contains(model) || (node.gpus.empty() && 2 * each.size() >= models_from.size());
      if (!is_of_kind || node.count(model) >= usual) continue;
      found.push_back(
          {.source = node.source,
           .host = host,
           .id = "GPU",
           .model = model,
           .evidence = {{.name = "count of GPUs",
                         .message =
                             fmt::format("{}, against the usual {}", node.count(model), usual),
                         .verdict = "missing"}},
           .causes = {
               "a card has fallen off the bus, or the driver or the job does not offer it"}});
    }
  }
  return found;
}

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
    const Group* good =
        baseline_ && baseline_->groups_.contains(key) ? &baseline_->groups_.at(key) : nullptr;
    if (baseline_ && good == nullptr) {
      verdict.notes.push_back(fmt::format("The baseline has no {} on {}.", key.first, key.second));
    }
    FleetGroup& summary =
        verdict.groups.emplace_back(judge_group(group, good, threshold, verdict.outliers));
    std::tie(summary.model, summary.backend) = key;
  }
  std::erase_if(verdict.outliers,
                [](const FleetDevice& device) { return device.evidence.empty(); });
  std::ranges::move(short_nodes(), std::back_inserter(verdict.outliers));
  const auto is_shared = [&](const auto& it) { return baseline_->groups_.contains(it.first); };
  if (baseline_ && verdict.outliers.empty() && std::ranges::none_of(groups_, is_shared)) {
    throw BadInput("--baseline has none of these devices' models");
  }
  std::stable_partition(
      verdict.outliers.begin(), verdict.outliers.end(),
      [](const FleetDevice& it) { return is_failure(it.evidence.front().status); });
  for (std::string& note : unevenly_available()) verdict.notes.push_back(std::move(note));
  return verdict;
}

}  // namespace gpugauge
