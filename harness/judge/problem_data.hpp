#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "gpugauge/device.hpp"
#include "judge/host_memory.hpp"

namespace gpugauge {

/// Whether the work may change an input, which must then be put back before each call.
inline bool needs_restoring(Role role) { return role == Role::consumed || role == Role::in_out; }
inline bool holds_result(Role role) { return role == Role::output || role == Role::in_out; }
inline bool holds_input(Role role) { return role != Role::output; }

/// Those of a problem's buffers whose role `is_held`, side by side in shared memory. The others
/// are empty.
struct HostBuffers {
  static HostBuffers create(const std::vector<BufferSpec>& specs, bool (*is_held)(Role));

  SharedMemory memory{};
  std::vector<Bytes> buffers{};
};

/// Which problem, and on which input. Input 0 is the run's own, and each other has another seed.
struct ProblemKey {
  std::string workload{};
  Params params{};
  DeviceInfo device{};
  std::uint64_t input = 0;
};

/// The second input, and the one that an implementation's set-up may see.
inline constexpr std::uint64_t second_input = 1;
inline constexpr std::uint64_t setup_input = 100;

/// All that a worker gets of a problem: no reference, and no right answer.
struct ProblemData {
  ProblemKey key{};
  std::uint64_t seed = 0;
  std::vector<BufferSpec> specs{};
  Work work{};
  /// What each buffer holds before the work. A worker can only read it.
  HostBuffers initial{};
};

/// Throws OutOfMemory unless the buffers and the reference fit both the host and the device.
void require_room(const std::vector<BufferSpec>& specs, std::uint64_t reference_bytes,
                  const DeviceInfo& device, std::uint64_t host_bytes);

/// Transfers are timed from page-locked memory, of which a buffer gets at most this much.
inline constexpr std::size_t most_locked_bytes = std::size_t{1} << 30U;

}  // namespace gpugauge
