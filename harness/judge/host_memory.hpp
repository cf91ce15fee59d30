#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "gpugauge/problem.hpp"

namespace gpugauge {

/// What this process can still take: the kernel's estimate, or its control group's limit if less.
std::uint64_t available_host_bytes();

/// Both use all cores.
void copy_bytes(ConstBytes from, Bytes to);
std::optional<std::size_t> first_difference(ConstBytes a, ConstBytes b);

/// Page-aligned memory that another process can open by its id, for as long as one has it open.
/// It is System V's, which neither a limit on file sizes nor a container's small /dev/shm bounds.
class SharedMemory {
 public:
  SharedMemory() = default;
  /// Throws std::bad_alloc.
  static SharedMemory create(std::size_t size_bytes);
  static SharedMemory open_to_read(int id);

  [[nodiscard]] int id() const { return id_; }
  [[nodiscard]] std::byte* data() const { return start_.get(); }

 private:
  SharedMemory(int id, int flags);

  int id_ = -1;
  std::shared_ptr<std::byte> start_;
};

}  // namespace gpugauge
