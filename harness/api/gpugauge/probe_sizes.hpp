#pragma once

#include <algorithm>
#include <cstdint>

#include "gpugauge/device.hpp"

/// Sizes that all backends share, so that they evict and find their ceilings in the same way.
namespace gpugauge {

/// Whole MiB, and no more than the device can spare.
inline std::size_t spare_bytes(const DeviceInfo& device, std::uint64_t wanted_bytes) {
  constexpr std::uint64_t mebibyte = 1U << 20U;
  const std::uint64_t bytes =
      std::min({wanted_bytes, device.memory_bytes / 8, device.max_buffer_bytes});
  return std::max(bytes / mebibyte, std::uint64_t{1}) * mebibyte;
}

/// What `Device::evict_cache` reads.
inline std::size_t eviction_bytes(const DeviceInfo& device) {
  const std::uint64_t least_bytes = device.type == DeviceType::gpu ? 256U << 20U : 0;
  return spare_bytes(device, std::max(2 * device.cache_bytes, least_bytes));
}

/// What `Device::copy_probe` reads, and writes again.
inline std::size_t copy_probe_bytes(const DeviceInfo& device) {
  const std::uint64_t least_bytes = device.type == DeviceType::gpu ? 512U << 20U : 0;
  return spare_bytes(device, std::max(4 * device.cache_bytes, least_bytes));
}

}  // namespace gpugauge
