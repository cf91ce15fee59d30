#pragma once

#include <utility>

#include "common/nvidia.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::mock {

inline constexpr double copy_bytes_per_s = 1e9;
inline constexpr double f32_flops_per_s = 1e12;
inline constexpr double launch_s = 3e-6;
inline constexpr double idle_s = 1e-6;

/// What the latest timed call is to be charged. The work fills it in.
struct Bill {
  double device_s = idle_s;
  /// Work that the device's clock does not see, as on another stream.
  double unseen_s = 0;
  bool has_timestamps = true;
};

/// Host memory behind simulated clocks, so that tests of timing take no time and never waver.
class Device : public gpugauge::Device {
 public:
  explicit Device(DeviceInfo info) : info_(std::move(info)) {}

  [[nodiscard]] DeviceInfo describe() const override { return info_; }
  [[nodiscard]] std::unique_ptr<Sensors> sensors() const override {
    return nvidia::sensors_of(info_.card);
  }
  void activate() override {}
  void finish() override {}
  void evict_cache() override;
  Buffer allocate(std::size_t size_bytes) override;
  Buffer slice(const Buffer& whole, std::size_t offset_bytes, std::size_t size_bytes) override;
  std::shared_ptr<std::byte> allocate_host(std::size_t size_bytes) override;
  void upload(ConstBytes from, const Buffer& to, std::size_t offset_bytes) override;
  void download(const Buffer& from, std::size_t offset_bytes, Bytes to) override;
  void fill(const Buffer& buffer, std::uint32_t word) override;
  void copy(const Buffer& from, const Buffer& to) override;
  Sample time(const Enqueue& work, double lead_s) override;
  Probe copy_probe() override { return probe(copy_bytes_per_s); }
  Probe f32_probe() override { return probe(f32_flops_per_s); }
  Probe float_probe(const ElementType& type) override {
    return type == types::f64 ? probe(f32_flops_per_s / 4) : Probe{};
  }
  Probe empty_probe() override {
    return {[this] { bill.device_s = launch_s; }};
  }
  Probe probe(double rate);

  Bill bill;
  bool is_cold = false;
  bool is_timing = false;
  /// Relative to the rate at the start.
  double clock_rate = 1;

 private:
  DeviceInfo info_;
};

}  // namespace gpugauge::mock
