#pragma once

#include <string>
#include <vector>

#include "gpugauge/check.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge {

/// One set of a problem's buffers on a device, each between two guard zones.
class Placement {
 public:
  Placement(Device& device, const std::vector<BufferSpec>& specs, bool guard_zones);

  [[nodiscard]] Buffers buffers() const { return buffers_; }

  /// Replaces the implementation's own buffers, which start as zeros.
  void set_scratch(const std::vector<BufferSpec>& specs);
  [[nodiscard]] std::vector<Buffer> buffers_and_scratch() const;

  /// Inputs too, so that an implementation can learn nothing in `prepare`.
  void poison_everything();
  /// Follows an upload: notes what `restore` puts back, and what `has_kept_inputs` compares with.
  void remember_inputs();

  /// Takes its inputs from another placement of the same problem, on the device.
  void copy_inputs(Placement& from);

  /// The outputs and in-outs, with their guard zones.
  [[nodiscard]] Buffers results() const { return results_; }

  /// As `digest_results`, for the results of several placements together.
  PendingDigest digest(Buffers buffers);

  /// Enqueued. Puts back the inputs that the work may have changed, and poisons the outputs.
  void restore(std::uint32_t poison = poison_word);
  /// Poisons every input, and returns what enqueues their return, followed by `restore`.
  [[nodiscard]] Enqueue withhold_inputs();

  /// Of the outputs and in-outs, with their guard zones.
  [[nodiscard]] PendingDigest digest_results();
  [[nodiscard]] bool has_kept_inputs();
  /// Empty if no guard zone was written.
  [[nodiscard]] std::string guard_fault() const;

 private:
  struct Slot {
    Buffer buffer;
    Buffer with_guards;
    /// For buffers that need restoring.
    Buffer original{};
  };

  [[nodiscard]] Slot allocate(const BufferSpec& spec);
  [[nodiscard]] std::string guard_fault(const Slot& slot) const;

  Device* device_;
  std::size_t guard_bytes_;
  std::vector<Slot> slots_;
  std::vector<Slot> scratch_;
  std::vector<Buffer> buffers_;
  /// Both with their guard zones.
  std::vector<Buffer> results_;
  std::vector<Buffer> kept_inputs_;
  std::uint64_t inputs_digest_ = 0;
};

/// The byte of `word` that a fill leaves at this offset.
inline std::byte poison_at(std::size_t offset_bytes, std::uint32_t word = poison_word) {
  return std::bit_cast<std::array<std::byte, sizeof(word)>>(word)[offset_bytes % sizeof(word)];
}

std::string expected_and_found(std::byte expected, std::byte found);

}  // namespace gpugauge
