#include "compare/history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <tuple>

#include "compare/changepoints.hpp"
#include "report/figures.hpp"
#include "report/load.hpp"
#include "support/dates.hpp"
#include "support/filter.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// Errors often repeat to the bit, and so do times from a coarse clock.
constexpr double least_log_noise = 0.001;

/// Each once, since a spike that counted twice would be a step.
std::vector<std::string> report_files(const std::vector<std::string>& arguments) {
  namespace fs = std::filesystem;
  std::vector<std::string> files;
  std::set<fs::path> seen;
  for (const std::string& argument : arguments) {
    std::set<std::string> found;
    if (std::error_code ignored; fs::is_directory(argument, ignored)) {
      for (const auto& entry : fs::directory_iterator(argument)) {
        if (entry.path().extension() == ".json") found.insert(entry.path().string());
      }
      if (found.empty()) throw BadInput(argument + ": the folder has no .json file");
    } else {
      found.insert(argument);
    }
    for (const std::string& file : found) {
      if (seen.insert(fs::absolute(file).lexically_normal()).second) files.push_back(file);
    }
  }
  return files;
}

std::time_t instant_in(const Report& report, const char* key, const std::string& text) {
  const auto instant = parse_instant(text);
  if (instant) return *instant;
  throw BadInput(fmt::format("{}: {}: expected a time such as 2026-01-31T12:00:00Z, found '{:.40}'",
                             report.source, key, text));
}

/// Puts the readings in the moments' order. Several devices of one model give their median.
void put_in_order(std::vector<Observation>& readings, const std::vector<std::size_t>& places) {
  std::map<std::size_t, std::vector<double>> by_place;
  for (const Observation& reading : readings) {
    by_place[places[reading.moment]].push_back(reading.value);
  }
  readings.clear();
  for (auto& [place, values] : by_place) readings.push_back({place, median(std::move(values))});
}

/// Gathers reports in any order.
class TrackCollector {
 public:
  explicit TrackCollector(const std::string& filter) : matches_(name_filter(filter)) {}

  void add(const Report& report) {
    const bool has_commit = report.revision && !report.revision->date.empty();
    const std::string& date = has_commit ? report.revision->date : report.started;
    order_.emplace_back(instant_in(report, has_commit ? "source.date" : "started", date),
                        parse_instant(report.started).value_or(0), order_.size());
    for (const Result& result : report.results) {
      if (result.status == Status::pass && matches_(result.name)) add_readings(report, result);
    }
    history_.moments.push_back({report.source, report.label, report.revision, date});
  }

  History take() && {
    std::ranges::sort(order_);
    std::vector<std::size_t> places(order_.size());
    std::vector<Moment> moments;
    for (const auto& [committed, started, given] : order_) {
      places[given] = moments.size();
      moments.push_back(std::move(history_.moments[given]));
    }
    history_.moments = std::move(moments);
    for (Track& track : history_.tracks) {
      put_in_order(track.times_s, places);
      put_in_order(track.errors, places);
    }
    return std::move(history_);
  }

 private:
  void add_readings(const Report& report, const Result& result) {
    const DeviceRecord* device = device_of(report, result);
    const std::string& model = device != nullptr ? device->name : result.device;
    const Cache cache = report.settings.cache;
    const auto [entry, is_new] =
        positions_.try_emplace({result.name, model, cache}, history_.tracks.size());
    if (is_new) history_.tracks.push_back({result.name, model, cache});
    Track& track = history_.tracks[entry->second];
    const std::size_t moment = history_.moments.size();
    if (const auto time_s = ranked_time_of(result)) {
      track.times_s.push_back({moment, *time_s});
      const double tick_s = device != nullptr ? device->ceilings.clock_tick_s.value_or(0) : 0;
      track.tick_s = std::max(track.tick_s, tick_s);
    }
    // An exact workload's pass has no error to follow.
    if (const auto& accuracy = result.accuracy;
        accuracy && accuracy->limit > 0 && accuracy->error >= 0) {
      track.errors.push_back({moment, accuracy->error});
      track.limit = std::min(track.limit.value_or(accuracy->limit), accuracy->limit);
    }
  }

  NameFilter matches_;
  History history_;
  std::vector<std::tuple<std::time_t, std::time_t, std::size_t>> order_;
  std::map<std::tuple<std::string, std::string, Cache>, std::size_t> positions_;
};

void add_changes(History& history, std::size_t position, bool is_time) {
  const Track& track = history.tracks[position];
  const std::vector<Observation>& readings = is_time ? track.times_s : track.errors;
  if (readings.empty()) return;
  // An error of 0 has no logarithm, and one of next to nothing no meaning.
  const double least = is_time ? 0 : track.limit.value_or(0) / 1000;
  std::vector<double> logs;
  logs.reserve(readings.size());
  for (const Observation& reading : readings) {
    logs.push_back(std::log(std::max(reading.value, least)));
  }
  const double rounding = is_time ? track.tick_s / 2 / std::exp(median(logs)) : 0;
  for (const Shift& shift :
       find_shifts(logs, std::log1p(history.threshold), std::max(least_log_noise, rounding))) {
    history.changes.push_back({position,
                               is_time,
                               shift.is_step,
                               {readings[shift.from].moment, std::exp(shift.before)},
                               {readings[shift.to].moment, std::exp(shift.after)}});
  }
}

}  // namespace

History read_history(const std::vector<std::string>& arguments,
                     const std::optional<std::string>& filter, double threshold) {
  TrackCollector collector(filter.value_or(""));
  for (const std::string& file : report_files(arguments)) collector.add(load_report(file));
  History history = std::move(collector).take();
  if (history.tracks.empty()) {
    throw BadInput("the reports have no passing case" +
                   (filter ? " that matches --filter " + *filter : ""));
  }
  history.threshold = threshold;
  for (std::size_t i = 0; i < history.tracks.size(); ++i) {
    for (const bool is_time : {true, false}) add_changes(history, i, is_time);
  }
  std::ranges::stable_sort(history.changes, {}, [](const TrackChange& change) {
    return std::pair(change.ratio() < 1, -std::abs(std::log(change.ratio())));
  });
  return history;
}

}  // namespace gpugauge
