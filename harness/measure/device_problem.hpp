#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "judge/messages.hpp"
#include "measure/placement.hpp"

namespace gpugauge {

/// A problem on one device: its placements there, and the way of its results to the judge.
/// Implementations take turns on it.
class DeviceProblem {
 public:
  DeviceProblem(Device& device, JudgeClient& judge, std::unique_ptr<ProblemData> data,
                bool guard_zones);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] JudgeClient& judge() const { return *judge_; }
  [[nodiscard]] const ProblemData& data() const { return *data_; }
  /// The same problem on another input, or null.
  [[nodiscard]] std::unique_ptr<ProblemData> other_input(std::uint64_t number) const;

  /// Allocates on first use, in order. Throws OutOfMemory.
  Placement& placement(std::size_t index);

  /// Uploads these inputs, which the next calls on the placement then get.
  void load(Placement& placement, const ProblemData& inputs);
  [[nodiscard]] const ProblemData& loaded() const { return *loaded_; }

  /// Brings the outputs and in-outs to where the judge can read them.
  const HostBuffers& download(const Placement& placement);
  [[nodiscard]] const HostBuffers& results() const { return results_; }

  /// Empty if the inputs that must be kept are as they were loaded.
  [[nodiscard]] std::string input_fault(Placement& placement);

  /// Whether the problem's check accepts the last results with poison all over this one.
  [[nodiscard]] bool check_is_blind_to(std::size_t index);

  /// Page-locked memory for timing each buffer's transfers, and how long locking it took.
  struct Staging {
    std::vector<std::shared_ptr<std::byte>> pages{};
    double locking_s = 0;
  };
  const Staging& staging();

 private:
  Device* device_;
  JudgeClient* judge_;
  std::unique_ptr<ProblemData> data_;
  const ProblemData* loaded_;
  bool guard_zones_;
  std::deque<Placement> placements_;
  HostBuffers results_;
  std::vector<std::optional<bool>> is_blind_;
  std::optional<Staging> staging_;
};

}  // namespace gpugauge
