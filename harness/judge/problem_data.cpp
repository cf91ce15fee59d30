#include "judge/problem_data.hpp"

#include <algorithm>

namespace gpugauge {

HostBuffers HostBuffers::create(const std::vector<BufferSpec>& specs, bool (*is_held)(Role)) {
  constexpr std::size_t page_bytes = 4096;
  std::vector<std::size_t> offsets{0};
  for (const BufferSpec& spec : specs) {
    const std::size_t pages = is_held(spec.role) ? blocks_for(spec.size_bytes, page_bytes) : 0;
    offsets.push_back(offsets.back() + pages * page_bytes);
  }
  HostBuffers made{SharedMemory::create(offsets.back())};
  // The first touch of a page costs more than filling it, so all cores share that.
  const std::size_t size_bytes = offsets.back();
#pragma omp parallel for if (size_bytes > 1024 * page_bytes)
  for (std::size_t at = 0; at < size_bytes; at += page_bytes) made.memory.data()[at] = {};
  for (std::size_t i = 0; i < specs.size(); ++i) {
    made.buffers.emplace_back(made.memory.data() + offsets[i],
                              is_held(specs[i].role) ? specs[i].size_bytes : 0);
  }
  return made;
}

void require_room(const std::vector<BufferSpec>& specs, std::uint64_t reference_bytes,
                  const DeviceInfo& device, std::uint64_t host_bytes) {
  std::uint64_t needed_on_host = reference_bytes;
  std::uint64_t needed_on_device = 0;
  std::uint64_t largest_buffer = 0;
  for (const BufferSpec& spec : specs) {
    // The host has each input and each result, and page-locked memory to transfer them through.
    needed_on_host += spec.size_bytes * (spec.role == Role::in_out ? 2 : 1) +
                      (device.needs_transfers ? std::min(spec.size_bytes, most_locked_bytes) : 0);
    if (!spec.aliases) needed_on_device += spec.size_bytes * (needs_restoring(spec.role) ? 2 : 1);
    largest_buffer = std::max<std::uint64_t>(largest_buffer, spec.size_bytes);
  }
  if (device.shares_host_memory || device.type == DeviceType::cpu) {
    needed_on_host += needed_on_device;
  }
  if (needed_on_host > host_bytes) throw OutOfMemory("host memory", needed_on_host, host_bytes);
  if (needed_on_device > device.memory_bytes) {
    throw OutOfMemory("memory on " + device.id, needed_on_device, device.memory_bytes);
  }
  if (largest_buffer > device.max_buffer_bytes) {
    throw OutOfMemory("a single buffer on " + device.id, largest_buffer, device.max_buffer_bytes);
  }
}

}  // namespace gpugauge
