#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compare/interval.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// A case that shows what is amiss with a device: it failed, or it passed and was slow.
struct Evidence {
  std::string name{};
  Status status = Status::pass;
  std::string message{};
  std::optional<double> time_s{};
  std::optional<double> group_s{};

  [[nodiscard]] std::optional<double> ratio() const {
    return time_s && group_s ? std::optional(*time_s / *group_s) : std::nullopt;
  }
};

struct FleetDevice {
  std::string source{};
  std::string host{};
  std::string id{};
  std::string model{};
  /// The median over its cases of its time against the group's.
  std::optional<double> ratio{};
  /// Failures, then the slowest first. A sound device has none.
  std::vector<Evidence> evidence{};
  std::optional<CardState> state{};
  /// How its state differs from its group's, and whether it was shared.
  std::vector<std::string> causes{};

  /// "wrong" or "slow", for a device that has evidence.
  [[nodiscard]] const char* verdict() const {
    return is_failure(evidence.front().status) ? "wrong" : "slow";
  }
};

/// The devices of one model and backend.
struct FleetGroup {
  std::string model{};
  std::string backend{};
  std::size_t devices = 0;
  /// The cases that two or more of them ran.
  std::size_t shared_cases = 0;
};

struct FleetVerdict {
  std::vector<FleetGroup> groups{};
  std::vector<FleetDevice> outliers{};
  std::vector<std::string> notes{};
};

/// Takes reports one by one, and keeps a few numbers a case, so that thousands fit in memory.
class Fleet {
 public:
  void add(const Report& report);

  /// `threshold` is the least slowdown that matters: 0.05 is 5%.
  [[nodiscard]] FleetVerdict judge(double threshold) const;

 private:
  struct Run {
    std::size_t device;
    std::optional<TimeEstimate> time;
  };
  struct Group {
    std::vector<std::size_t> devices;
    std::map<std::pair<std::string, Cache>, std::vector<Run>> cases;
  };

  static FleetGroup judge_group(const Group& group, double threshold,
                                std::vector<FleetDevice>& devices);
  [[nodiscard]] std::vector<std::string> unevenly_available() const;

  std::size_t reports_ = 0;
  std::vector<FleetDevice> devices_;
  /// By model and backend.
  std::map<std::pair<std::string, std::string>, Group> groups_;
  /// The reports that lack each backend or library.
  std::map<std::string, std::vector<std::string>> unavailable_;
  std::vector<std::string> notes_;
};

}  // namespace gpugauge
