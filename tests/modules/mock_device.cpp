#include "mock_device.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "gpugauge/host.hpp"

namespace gpugauge::mock {

Buffer Device::allocate(std::size_t size_bytes) { return {allocate_pages(size_bytes), size_bytes}; }

Buffer Device::slice(const Buffer& whole, std::size_t offset_bytes, std::size_t size_bytes) {
  return {{whole.handle, whole.as<std::byte>() + offset_bytes}, size_bytes};
}

std::shared_ptr<std::byte> Device::allocate_host(std::size_t size_bytes) {
  return allocate_pages(size_bytes);
}

void Device::upload(ConstBytes from, const Buffer& to, std::size_t offset_bytes) {
  std::memcpy(to.as<std::byte>() + offset_bytes, from.data(), from.size());
}

void Device::download(const Buffer& from, std::size_t offset_bytes, Bytes to) {
  std::memcpy(to.data(), from.as<std::byte>() + offset_bytes, to.size());
}

void Device::fill(const Buffer& buffer, std::uint32_t word) {
  std::fill_n(buffer.as<std::uint32_t>(), buffer.size_bytes / sizeof(word), word);
}

void Device::copy(const Buffer& from, const Buffer& to) {
  upload({from.as<std::byte>(), from.size_bytes}, to, 0);
}

void Device::evict_cache() {
  if (std::getenv("MOCK_IS_FULL") != nullptr) throw OutOfMemory("free memory", 2, 1);
  is_cold = true;
}

Sample Device::time(const Enqueue& work, double lead_s) {
  const double busy_s = lead_s / clock_rate;
  bill = {};
  is_timing = true;
  work();
  is_timing = false;
  is_cold = false;
  return {.device_s = bill.has_timestamps ? bill.device_s : 0,
          .host_s = busy_s + bill.device_s + bill.unseen_s + 2 * launch_s,
          .enqueue_s = launch_s,
          .busy_s = bill.has_timestamps ? busy_s : 0};
}

Probe Device::probe(double rate) {
  constexpr double probe_s = 1e-3;
  return {[this] { bill.device_s = probe_s; }, rate * probe_s};
}

}  // namespace gpugauge::mock
