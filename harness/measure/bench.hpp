#pragma once

#include <memory>
#include <string>
#include <vector>

#include "gpugauge/device.hpp"
#include "measure/problem_data.hpp"

namespace gpugauge {

/// A problem's buffers on one device, each between two guard zones. Implementations take turns on
/// it.
class Bench {
 public:
  Bench(Device& device, const ProblemData& data, bool guard_zones);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const Problem& problem() const { return *data_->problem; }
  [[nodiscard]] Buffers buffers() const { return buffers_; }
  /// How long it took to lock the host's pages, which counts as set-up.
  [[nodiscard]] double locking_s() const { return locking_s_; }

  /// Inputs too, so that an implementation can learn nothing in `prepare`.
  void poison_everything();
  void poison_outputs();
  /// Puts back the inputs that the work may have changed.
  void restore();

  /// Each returns its time on the host's clock.
  double upload();
  double download();

  /// Downloads everything, and checks the results, the guard zones and the inputs.
  [[nodiscard]] Verdict verify();

  /// What `verify` last saw.
  [[nodiscard]] std::vector<ConstBytes> results() const;

 private:
  struct Slot {
    Buffer with_guards;
    /// For buffers that need restoring.
    Buffer original;
    std::shared_ptr<std::byte> page_locked;
  };

  [[nodiscard]] Bytes staging(std::size_t index) const;
  [[nodiscard]] std::string guard_fault(std::size_t index) const;
  [[nodiscard]] std::string input_fault(std::size_t index) const;

  Device* device_;
  const ProblemData* data_;
  std::size_t guard_bytes_;
  std::vector<Slot> slots_;
  std::vector<Buffer> buffers_;
  double locking_s_ = 0;
};

}  // namespace gpugauge
