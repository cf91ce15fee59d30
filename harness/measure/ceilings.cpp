#include <algorithm>

#include "measure/procedure.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// Long enough that launching and waking are a small part of it on the host's clock.
constexpr double clock_test_s = 30e-3;
constexpr int clock_tests = 4;
constexpr int most_tick_launches = 24;

/// One good reading clears the clock, since a busy host can spoil the others.
std::optional<Warning> test_clock(Device& device, const Probe& empty) {
  std::optional<Warning> doubt;
  for (int attempt = 0; attempt < clock_tests && (attempt == 0 || doubt); ++attempt) {
    doubt = check_device_clock(device.time(empty.enqueue, clock_test_s));
  }
  return doubt;
}

/// Ever more launches give readings of many lengths, which can only lie whole ticks apart.
std::optional<double> measure_tick(Device& device, const Probe& empty,
                                   std::vector<double> times_s) {
  for (int launches = 2; launches <= most_tick_launches; ++launches) {
    times_s.push_back(
        device.time(in_sequence(std::vector(launches, empty.enqueue)), 1e-3).device_s);
  }
  return least_step(std::move(times_s));
}

}  // namespace

void measure_ceilings(Device& device, DeviceRecord& record) {
  const Probe empty = device.empty_probe();
  record.warnings.clear();
  if (const auto doubt = test_clock(device, empty)) record.warnings.push_back(*doubt);

  const auto times_s = [&](const Probe& probe) {
    const TimedCall call = [&](double lead_s) { return device.time(probe.enqueue, lead_s); };
    std::vector<Sample> samples = take_samples(call, warm_up(call).lead_s);
    reconcile_clocks(samples, device.describe(), record.warnings);
    return column(samples, &Sample::device_s);
  };
  // A ceiling is the best that the device did.
  const auto peak_rate = [&](const Probe& probe) {
    const std::vector<double> all_s = times_s(probe);
    return probe.amount / *std::min_element(all_s.begin(), all_s.end());
  };
  record.ceilings.copy_bytes_per_s = peak_rate(device.copy_probe());
  record.ceilings.f32_flops_per_s = peak_rate(device.f32_probe());
  const std::vector<double> launches_s = times_s(empty);
  record.ceilings.empty_kernel_s = median(launches_s);
  if (record.warnings.empty())
    record.ceilings.clock_tick_s = measure_tick(device, empty, launches_s);
}

}  // namespace gpugauge
