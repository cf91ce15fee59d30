#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "compare/interval.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// What is amiss with a device: a case that failed or was slow, or else a figure of its own.
struct Evidence {
  std::string name{};
  Status status = Status::pass;
  std::string message{};
  std::optional<double> time_s{};
  std::optional<double> group_s{};
  /// For what has not failed: "slow", "unhealthy" or "missing".
  const char* verdict = "slow";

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
  std::string pci_bus_id{};
  std::string uuid{};
  /// Its ceilings, transfer rates, memory and lanes, and its soaks' last speeds. More is better.
  std::map<std::string, double> figures{};

  /// For a device that has evidence.
  [[nodiscard]] const char* verdict() const {
    return is_failure(evidence.front().status) ? "wrong" : evidence.front().verdict;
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

  /// A good machine. Devices of its models are held against it, in place of one another.
  void set_baseline(const Report& report);

  /// `threshold` is the least slowdown that matters: 0.05 is 5%.
  [[nodiscard]] FleetVerdict judge(double threshold) const;

 private:
  struct Run {
    std::size_t device;
    std::optional<TimeEstimate> time;
  };
  struct Node {
    std::string source;
    /// By model, and then by backend: its GPUs' ids.
    std::map<std::string, std::map<std::string, std::set<std::string>>> gpus;

    [[nodiscard]] std::size_t count(const std::string& model) const;
  };
  struct Group {
    std::vector<std::size_t> devices;
    std::map<std::pair<std::string, Cache>, std::vector<Run>> cases;
  };

  FleetGroup judge_group(const Group& group, const Group* good, double threshold,
                         std::vector<FleetDevice>& devices) const;
  [[nodiscard]] std::vector<FleetDevice> short_nodes() const;
  [[nodiscard]] std::vector<std::string> unevenly_available() const;

  std::size_t reports_ = 0;
  std::vector<FleetDevice> devices_;
  /// By model and backend.
  std::map<std::pair<std::string, std::string>, Group> groups_;
  /// The reports that lack each backend or library.
  std::map<std::string, std::vector<std::string>> unavailable_;
  std::vector<std::string> notes_;
  std::map<std::string, Node> nodes_;
  std::shared_ptr<const Fleet> baseline_;
};

}  // namespace gpugauge
