#include <algorithm>

#include "gpugauge/host.hpp"
#include "gpugauge/probe_sizes.hpp"
#include "measure/procedure.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// Long enough that launching and waking are a small part of it on the host's clock.
constexpr double clock_test_s = 30e-3;
constexpr int clock_tests = 4;
constexpr int most_tick_launches = 24;
/// For probes that are steady from their first call.
constexpr double brief_probe_s = 0.02;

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

/// The best rate of transfers from or to page-locked memory, on the host's clock.
void measure_link(Device& device, Ceilings& ceilings) {
  const DeviceInfo info = device.describe();
  const std::size_t size_bytes =
      spare_bytes(info, info.type == DeviceType::gpu ? 128U << 20U : 16U << 20U);
  const Buffer buffer = device.allocate(size_bytes);
  const std::shared_ptr<std::byte> pages = device.allocate_host(size_bytes);
  const Bytes host(pages.get(), size_bytes);
  std::ranges::fill(host, std::byte{1});
  const auto best_rate = [size_bytes](const auto& transfer) {
    double rate = 0;
    const Stopwatch budget;
    for (int done = 0; done < 3 || budget.elapsed_s() < brief_probe_s; ++done) {
      const Stopwatch stopwatch;
      transfer();
      rate = std::max(rate, static_cast<double>(size_bytes) / stopwatch.elapsed_s());
    }
    return rate;
  };
  ceilings.upload_bytes_per_s = best_rate([&] { device.upload(host, buffer, 0); });
  ceilings.download_bytes_per_s = best_rate([&] { device.download(buffer, 0, host); });
}

/// A ceiling for which the device has no room is left out, and the others stand.
template <class Action>
void if_there_is_room(const Action& action) {
  try {
    action();
  } catch (const OutOfMemory&) {
    return;
  }
}

}  // namespace

void measure_ceilings(Device& device, std::span<const MatrixProbe> matrix_probes,
                      std::size_t own_processes, DeviceRecord& record) {
  const DeviceInfo info = device.describe();
  const Probe empty = device.empty_probe();
  record.warnings.clear();
  if (const auto doubt = test_clock(device, empty)) record.warnings.push_back(*doubt);

  const auto times_s = [&](const Probe& probe, const SamplingRules& rules = {}) {
    const TimedCall call = [&](double lead_s) { return device.time(probe.enqueue, lead_s); };
    std::vector<Sample> samples = take_samples(call, warm_up(call).lead_s, rules);
    reconcile_clocks(samples, info, record.warnings);
    return column(samples, &Sample::device_s);
  };
  // A ceiling is the best that the device did.
  const auto raise = [&](std::optional<double>& ceiling, const Probe& probe,
                         const SamplingRules& rules = {}) {
    if (!probe.enqueue) return;
    ceiling = std::max(ceiling.value_or(0), probe.amount / std::ranges::min(times_s(probe, rules)));
  };
  Ceilings& ceilings = record.ceilings;
  raise(ceilings.copy_bytes_per_s, device.copy_probe());
  const std::vector<double> launches_s = times_s(empty);
  ceilings.empty_kernel_s = median(launches_s);
  if (record.warnings.empty()) ceilings.clock_tick_s = measure_tick(device, empty, launches_s);
  if (info.needs_transfers) if_there_is_room([&] { measure_link(device, ceilings); });
  raise(ceilings.f32_flops_per_s, device.f32_probe());

  // Now the clocks and the link are up, and no matrix product has yet met the power limit.
  if (const std::unique_ptr<Sensors> sensors = device.sensors()) {
    record.state = sensors->state();
    if (const auto doubt = check_sharing(sensors.get(), own_processes)) {
      record.warnings.push_back(*doubt);
    }
  }

  const SamplingRules brief{.budget_s = brief_probe_s};
  for (const auto& [type, field] : {std::pair(types::f64, &Ceilings::f64_flops_per_s),
                                    std::pair(types::f16, &Ceilings::f16_flops_per_s),
                                    std::pair(types::f8_e4m3, &Ceilings::f8_flops_per_s),
                                    std::pair(types::i8, &Ceilings::i8_flops_per_s)}) {
    std::optional<double>& ceiling = ceilings.*field;
    if (type.number_bytes > 1) raise(ceiling, device.float_probe(type), brief);
    for (const MatrixProbe& probe : matrix_probes) {
      if (probe.backend != record.backend || probe.type != type) continue;
      if_there_is_room([&] { raise(ceiling, probe.make(device), brief); });
    }
  }
}

}  // namespace gpugauge
