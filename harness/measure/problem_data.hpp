#pragma once

#include <memory>
#include <vector>

#include "gpugauge/device.hpp"
#include "gpugauge/problem.hpp"

namespace gpugauge {

/// A problem with its inputs and its reference made. One serves every device and implementation.
struct ProblemData {
  ProblemData(const Workload& of, ProblemSpec made_from, std::unique_ptr<Problem> made);

  /// The same problem on its `number`th other input. Null if the seed does not change the input, if
  /// it changes a size, or if the host has no room.
  [[nodiscard]] std::unique_ptr<ProblemData> other_input(std::uint64_t number) const;

  const Workload* workload;
  ProblemSpec spec;
  std::vector<std::shared_ptr<std::byte>> storage;
  std::unique_ptr<Problem> problem;
  /// With the sizes that `generate` settled on.
  std::vector<BufferSpec> specs;
  /// What each buffer holds before the work; empty for outputs.
  std::vector<Bytes> initial;
};

/// Whether the work may change an input, which must then be put back before each call.
inline bool needs_restoring(Role role) { return role == Role::consumed || role == Role::in_out; }
inline bool holds_result(Role role) { return role == Role::output || role == Role::in_out; }

/// Throws OutOfMemory unless the problem fits both the host and the device. Allocates nothing.
void require_room(const Problem& problem, const DeviceInfo& device, std::uint64_t host_bytes);

}  // namespace gpugauge
