#include "measure/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// What launching and waking the host may add to the host's time. An OpenCL CPU device shares its
/// cores with the waiting thread.
constexpr double gpu_host_overhead_s = 150e-6;
constexpr double cpu_host_overhead_s = 5e-3;

/// Reading alone is somewhat faster than the copy that sets the ceiling.
constexpr double ceiling_margin = 1.25;
constexpr double clock_rate_tolerance = 0.05;
constexpr std::size_t closing_samples = 5;

}  // namespace

std::optional<Warning> reconcile_clocks(std::vector<Sample>& samples, const DeviceInfo& device) {
  if (std::any_of(samples.begin(), samples.end(),
                  [](const Sample& each) { return !(each.device_s > 0); })) {
    for (Sample& sample : samples) sample.device_s = sample.host_s;
    return Warning{"clock-mismatch",
                   "the device gave zero or reversed timestamps; these times are the host's, and "
                   "include launching"};
  }
  std::vector<double> host_less_busy;
  host_less_busy.reserve(samples.size());
  for (const Sample& sample : samples) host_less_busy.push_back(sample.host_s - sample.busy_s);
  const double host_s = median(host_less_busy);
  const double device_s = median(column(samples, &Sample::device_s));
  const double overhead_s =
      device.type == DeviceType::gpu ? gpu_host_overhead_s : cpu_host_overhead_s;
  if (device_s <= 1.05 * median(column(samples, &Sample::host_s)) &&
      host_s <= 1.25 * device_s + overhead_s) {
    return std::nullopt;
  }
  return Warning{
      "clock-mismatch",
      fmt::format("the device's clock says {:.1f} µs and the host's {:.1f} µs: is some of "
                  "the work on another stream or queue?",
                  device_s * 1e6, host_s * 1e6)};
}

std::optional<Warning> check_ceilings(double time_s, const Work& work, const Ceilings& ceilings,
                                      const DeviceInfo& device) {
  // A cache can hold its size in reads at the start, and its size in writes at the end.
  const double memory_bytes =
      static_cast<double>(work.bytes) - 2 * static_cast<double>(device.cache_bytes);
  if (ceilings.copy_bytes_per_s &&
      memory_bytes / time_s > ceiling_margin * *ceilings.copy_bytes_per_s) {
    return Warning{"above-ceiling",
                   fmt::format("{:.0f} GB/s is more than the cache explains: the device copies at "
                               "{:.0f} GB/s",
                               static_cast<double>(work.bytes) / time_s * 1e-9,
                               *ceilings.copy_bytes_per_s * 1e-9)};
  }
  const double flops_per_s = static_cast<double>(work.flops) / time_s;
  if (ceilings.f32_flops_per_s && flops_per_s > ceiling_margin * *ceilings.f32_flops_per_s) {
    return Warning{"above-ceiling",
                   fmt::format("{:.0f} GFLOP/s is more than the device's {:.0f} GFLOP/s",
                               flops_per_s * 1e-9, *ceilings.f32_flops_per_s * 1e-9)};
  }
  return std::nullopt;
}

std::optional<Warning> check_clock_rate(const std::vector<Sample>& samples, const WarmUp& warm,
                                        const DeviceInfo& device) {
  if (device.type != DeviceType::gpu || warm.busy_stretch <= 0) return std::nullopt;
  const auto closing = static_cast<std::ptrdiff_t>(std::min(samples.size(), closing_samples));
  const double stretch =
      median(column({samples.end() - closing, samples.end()}, &Sample::busy_s)) / warm.lead_s;
  const double fall = 1 - warm.busy_stretch / stretch;
  if (fall <= clock_rate_tolerance) return std::nullopt;
  return Warning{"throttled",
                 fmt::format("the GPU's clock rate fell by {:.0f}% during the case", fall * 100)};
}

}  // namespace gpugauge
