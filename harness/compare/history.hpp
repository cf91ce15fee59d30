#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

/// One report of a history.
struct Moment {
  std::string file{};
  std::string label{};
  std::optional<Revision> revision{};
  /// The commit's, or else the run's.
  std::string date{};
};

struct Observation {
  /// A position in `History::moments`.
  std::size_t moment = 0;
  double value = 0;
};

/// One case on one model of device, under one cache setting and on one clock. Several devices of a
/// model in one report have a track each. Only a pass gives readings.
struct Track {
  std::string name{};
  std::string device{};
  Cache cache = Cache::cold;
  std::vector<Observation> times_s{};
  std::vector<Observation> errors{};
  /// The largest step of the clocks, and the least of the error limits.
  double tick_s = 0;
  std::optional<double> limit{};
  /// Each value is a Status: a pass or a failure.
  std::vector<Observation> outcomes{};
};

struct TrackChange {
  /// `latest`: the newest report alone is off.
  enum class Kind { step, drift, latest };

  /// A position in `History::tracks`.
  std::size_t track = 0;
  bool is_time = true;
  Kind kind = Kind::step;
  /// The fitted values on each side of a step, or at the ends of a drift.
  Observation from{};
  Observation to{};

  [[nodiscard]] double ratio() const { return to.value / from.value; }
};

/// A case that fails in the newest report that has it.
struct Breakage {
  std::size_t track = 0;
  /// Its last pass, or its first report if it has none, and the failure after that.
  Observation from{};
  Observation to{};
};

struct History {
  double threshold = 0.05;
  /// The oldest first.
  std::vector<Moment> moments{};
  std::vector<Track> tracks{};
  /// What got worse, then what got better; the largest first in each.
  std::vector<TrackChange> changes{};
  std::vector<Breakage> breakages{};
};

/// `arguments` are reports, or folders of them. It holds one report in memory at a time. Throws
/// BadInput.
History read_history(const std::vector<std::string>& arguments,
                     const std::optional<std::string>& filter, double threshold = 0.05);

}  // namespace gpugauge
