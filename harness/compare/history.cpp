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

void put_in_order(std::vector<Observation>& readings, const std::vector<std::size_t>& places) {
  for (Observation& reading : readings) reading.moment = places[reading.moment];
  std::ranges::stable_sort(readings, {}, &Observation::moment);
}

/// The model, and what tells the device from others of that model in the report.
std::string device_text(const Report& report, const Result& result) {
  const DeviceRecord* device = device_of(report, result);
  if (device == nullptr) return result.device;
  bool has_twin = false;
  bool has_other_host = false;
  for (const DeviceRecord& other : report.devices) {
    if (&other == device || other.name != device->name || other.backend != device->backend) {
      continue;
    }
    has_twin = true;
    has_other_host = has_other_host || other.host != device->host;
  }
  if (!has_twin) return device->name;
  return fmt::format("{} ({}{})", device->name, has_other_host ? device->host + " " : "",
                     device->id);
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
      const bool ran = result.status == Status::pass || is_failure(result.status);
      if (ran && matches_(result.name)) add_readings(report, result);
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
      put_in_order(track.outcomes, places);
    }
    return std::move(history_);
  }

 private:
  Track& track_of(const std::string& name, const std::string& device, Cache cache) {
    const auto [entry, is_new] =
        positions_.try_emplace({name, device, cache}, history_.tracks.size());
    if (is_new) history_.tracks.push_back({name, device, cache});
    return history_.tracks[entry->second];
  }

  void add_readings(const Report& report, const Result& result) {
    const DeviceRecord* device = device_of(report, result);
    const std::string where = device_text(report, result);
    const Cache cache = report.settings.cache;
    const std::size_t moment = history_.moments.size();
    if (const auto time_s = ranked_time_of(result); time_s && result.status == Status::pass) {
      const bool is_outside = is_timed_from_outside(result);
      Track& timed = track_of(result.name, where + (is_outside ? ", host clock" : ""), cache);
      timed.times_s.push_back({moment, *time_s});
      const double tick_s = device != nullptr ? device->ceilings.clock_tick_s.value_or(0) : 0;
      timed.tick_s = std::max(timed.tick_s, tick_s);
    }
    Track& track = track_of(result.name, where, cache);
    track.outcomes.push_back({moment, static_cast<double>(result.status)});
    if (result.status != Status::pass) return;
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

/// The level that the last of `logs` has left, if it is far outside the earlier readings' noise.
std::optional<double> level_left(const std::vector<double>& logs, double least_size,
                                 double least_noise) {
  constexpr std::ptrdiff_t recent = 3;
  if (std::ssize(logs) <= recent) return std::nullopt;
  std::vector<double> moves;
  for (std::size_t i = 1; i + 1 < logs.size(); ++i) {
    moves.push_back(std::abs(logs[i] - logs[i - 1]));
  }
  // Few readings give a poor figure for the noise.
  const double sigmas = 5 + 20 / static_cast<double>(moves.size());
  const double far = std::max(least_size, sigmas * std::max(median(moves), least_noise));
  const double level = median({logs.end() - 1 - recent, logs.end() - 1});
  const bool is_alone = std::abs(logs.back() - logs[logs.size() - 2]) > far;
  return is_alone && std::abs(logs.back() - level) > far ? std::optional(level) : std::nullopt;
}

void add_breakage(History& history, std::size_t position) {
  const std::vector<Observation>& outcomes = history.tracks[position].outcomes;
  std::size_t first = outcomes.size();
  while (first != 0 && outcomes[first - 1].value != static_cast<double>(Status::pass)) --first;
  // One that the newest report lacks has been taken out.
  if (first == outcomes.size() || outcomes.back().moment + 1 != history.moments.size()) return;
  history.breakages.push_back({position, outcomes[first == 0 ? 0 : first - 1], outcomes[first]});
}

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
  const double least_size = std::log1p(history.threshold);
  const double least_noise = std::max(least_log_noise, rounding);
  using Kind = TrackChange::Kind;
  for (const Shift& shift : find_shifts(logs, least_size, least_noise)) {
    history.changes.push_back({position,
                               is_time,
                               shift.is_step ? Kind::step : Kind::drift,
                               {readings[shift.from].moment, std::exp(shift.before)},
                               {readings[shift.to].moment, std::exp(shift.after)}});
  }
  if (const auto level = level_left(logs, least_size, least_noise)) {
    history.changes.push_back({position,
                               is_time,
                               Kind::latest,
                               {readings[readings.size() - 2].moment, std::exp(*level)},
                               {readings.back().moment, std::exp(logs.back())}});
  }
}

}  // namespace

History read_history(const std::vector<std::string>& arguments,
                     const std::optional<std::string>& filter, double threshold) {
  TrackCollector collector(filter.value_or(""));
  for (const std::string& file : report_files(arguments)) collector.add(load_report(file));
  History history = std::move(collector).take();
  if (history.tracks.empty()) {
    throw BadInput("no case ran in these reports" +
                   (filter ? " that matches --filter " + *filter : ""));
  }
  history.threshold = threshold;
  for (std::size_t i = 0; i < history.tracks.size(); ++i) {
    for (const bool is_time : {true, false}) add_changes(history, i, is_time);
    add_breakage(history, i);
  }
  std::ranges::stable_sort(history.changes, {}, [](const TrackChange& change) {
    return std::pair(change.ratio() < 1, -std::abs(std::log(change.ratio())));
  });
  return history;
}

}  // namespace gpugauge
