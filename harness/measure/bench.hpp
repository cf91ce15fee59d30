#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "measure/placement.hpp"
#include "measure/problem_data.hpp"

namespace gpugauge {

/// A problem on one device: its placements there, and the page-locked memory that they are filled
/// from and read into. Implementations take turns on it.
class Bench {
 public:
  Bench(Device& device, const ProblemData& data, bool guard_zones);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const ProblemData& data() const { return *data_; }
  /// How long it took to lock the host's pages, which counts as set-up.
  [[nodiscard]] double locking_s() const { return locking_s_; }

  /// Allocates on first use, in order. Throws OutOfMemory.
  Placement& placement(std::size_t index);

  /// Uploads these inputs, which the next calls on the placement then get.
  void load(Placement& placement, const ProblemData& inputs);

  /// Each returns its time on the host's clock. `upload` sends the inputs of the last `load`.
  double upload(const Placement& placement);
  double download(const Placement& placement);

  /// What `download` last brought, between the inputs of the last `load`.
  [[nodiscard]] std::vector<ConstBytes> results() const;

  /// Empty if the inputs that must be kept are as they were loaded.
  [[nodiscard]] std::string input_fault(Placement& placement);

  /// Whether the problem's check accepts the last results with poison all over this one.
  [[nodiscard]] bool check_is_blind_to(std::size_t index);

 private:
  [[nodiscard]] Bytes staging(std::size_t index) const;

  Device* device_;
  const ProblemData* data_;
  const ProblemData* loaded_;
  bool guard_zones_;
  std::deque<Placement> placements_;
  std::vector<std::shared_ptr<std::byte>> page_locked_;
  std::vector<std::optional<bool>> is_blind_;
  double locking_s_ = 0;
};

/// The problem's verdict, with a fault wherever an error is not within its limit.
Verdict judge_results(const ProblemData& data, std::span<const ConstBytes> results);

}  // namespace gpugauge
