#include "measure/warnings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/figures.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// What launching and waking the host may add to the host's time. An OpenCL CPU device shares its
/// cores with the waiting thread.
constexpr double gpu_host_overhead_s = 150e-6;
constexpr double cpu_host_overhead_s = 5e-3;

constexpr double clock_rate_tolerance = 0.05;
constexpr std::size_t closing_samples = 5;

constexpr std::string_view no_timestamps =
    "the device gave zero or reversed timestamps; these times are the host's, and include "
    "launching";

bool outruns_host(double device_s, const Sample& sample) {
  constexpr double coarsest_tick_s = 2e-6;
  return device_s > 1.05 * sample.host_s + coarsest_tick_s;
}

/// The most that honest work of the result's type can reach, where that is known. Matrix units also
/// serve float32 and 8-bit integers, whose ceilings are not measured but follow from float16's.
std::optional<double> most_flops_per_s(const Result& result, Buffers buffers, Ceilings ceilings,
                                       const DeviceInfo& device) {
  const MatrixUnits units = device.matrix_units.value_or(MatrixUnits{});
  if (device.matrix_units && !ceilings.f16_flops_per_s) {
    // No library was there to measure them, so they get what the best cards' give.
    if (ceilings.f32_flops_per_s) {
      ceilings.f16_flops_per_s = units.f16_gain * *ceilings.f32_flops_per_s;
    }
    if (ceilings.f64_flops_per_s) *ceilings.f64_flops_per_s *= units.f64_gain;
  }
  const std::string type = type_of_work(result);
  const std::optional<double> own = flops_ceiling(ceilings, type);
  if (!own || !device.matrix_units) return own;
  const bool reads_8_bits = std::ranges::any_of(buffers, [](const Buffer& buffer) {
    const BufferSpec& spec = *buffer.spec;
    return spec.role != Role::output && spec.type && spec.type->number_bytes == 1;
  });
  const double f16 = ceilings.f16_flops_per_s.value_or(0);
  if (reads_8_bits) return std::max(*own, units.byte_rate * f16);
  if (type != types::f32.name) return own;
  // An error as large as a short mantissa's may be float16's own.
  const bool is_coarse = error_of(result).value_or(0) > types::f16.epsilon / 16;
  return std::max(*own, is_coarse ? f16 : units.short_f32_rate * f16);
}

}  // namespace

Work with_type(Work work, std::span<const BufferSpec> buffers) {
  if (work.flops == 0 || !work.type.empty()) return work;
  std::optional<std::size_t> narrowest;
  for (const BufferSpec& spec : buffers) {
    if (!spec.type || !spec.type->is_float()) continue;
    narrowest = std::min(spec.type->number_bytes, narrowest.value_or(sizeof(double)));
  }
  if (narrowest) work.type = fmt::format("f{}", 8 * *narrowest);
  return work;
}

std::optional<Warning> check_device_clock(const Sample& sample) {
  const double seen_s = sample.busy_s + sample.device_s;
  if (sample.device_s > 0 && !outruns_host(seen_s, sample) &&
      sample.host_s <= 2 * seen_s + cpu_host_overhead_s) {
    return std::nullopt;
  }
  return Warning{
      "clock-mismatch",
      sample.device_s > 0
          ? fmt::format("the device's clock counted {:.3g} s while the host's counted {:.3g} s; "
                        "times on this device are the host's, and include launching",
                        seen_s, sample.host_s)
          : std::string(no_timestamps)};
}

ClockChoice reconcile_clocks(std::vector<Sample>& samples, const DeviceInfo& device,
                             const std::vector<Warning>& doubts, bool is_host_busy) {
  std::optional<Warning> broken;
  for (const Sample& sample : samples) {
    if (!(sample.device_s > 0) || outruns_host(sample.device_s, sample)) {
      broken = check_device_clock(sample);
    }
  }
  for (const Warning& doubt : doubts) {
    if (doubt.kind == "clock-mismatch") broken = doubt;
  }
  if (broken) {
    for (Sample& sample : samples) sample.device_s = sample.host_s;
    return {Clock::host, broken};
  }
  if (is_host_busy && device.type == DeviceType::cpu) return {};
  std::vector<double> host_less_busy;
  host_less_busy.reserve(samples.size());
  for (const Sample& sample : samples) host_less_busy.push_back(sample.host_s - sample.busy_s);
  const double host_s = median(host_less_busy);
  const double device_s = median(column(samples, &Sample::device_s));
  const double overhead_s =
      device.type == DeviceType::gpu ? gpu_host_overhead_s : cpu_host_overhead_s;
  if (host_s <= 1.25 * device_s + overhead_s) return {};
  return {
      Clock::device,
      Warning{"clock-mismatch",
              fmt::format(
                  "the device's clock says {:.1f} µs and the host's {:.1f} µs: is some of "
                  "the work on another stream or queue, or is another process using the device?",
                  device_s * 1e6, host_s * 1e6)}};
}

std::optional<Warning> check_host_load(const CoreUse& use, const std::vector<Sample>& samples,
                                       const DeviceInfo& device) {
  // A GPU needs one core of the host, and only to stay ahead of the busy kernel.
  const bool is_disturbed = device.type == DeviceType::cpu
                                ? use.others > std::max(0.4, 0.1 * use.cores)
                                : use.others > use.cores - 1 && use.others > 0.4 &&
                                      median(column(samples, &Sample::host_s)) >
                                          1.25 * median(column(samples, &Sample::device_s)) +
                                              median(column(samples, &Sample::busy_s)) +
                                              gpu_host_overhead_s;
  if (!is_disturbed) return std::nullopt;
  return Warning{"busy-host",
                 fmt::format("other processes used {:.1f} of the host's {:g} cores during the case",
                             use.others, use.cores)};
}

std::optional<Warning> check_sharing(const Sensors* sensors, std::size_t own_processes) {
  const std::size_t all = sensors != nullptr ? sensors->processes().value_or(0) : 0;
  if (all <= own_processes) return std::nullopt;
  const std::size_t others = all - own_processes;
  return Warning{"shared-device", fmt::format("{} other process{} had the card open", others,
                                              others == 1 ? "" : "es")};
}

bool suggests_memory(double unseen_s, double seen_s, const DeviceInfo& device) {
  // A CPU's branch predictor learns a small input, which is no fault of the code.
  constexpr double most_learnt_s = 300e-6;
  const bool may_be_learnt = device.type == DeviceType::cpu && unseen_s - seen_s < most_learnt_s;
  return unseen_s > (may_be_learnt ? 10 : 1.5) * seen_s;
}

double memory_rate(std::uint64_t bytes, double time_s, const DeviceInfo& device) {
  // A cache can hold its size in reads at the start, and its size in writes at the end.
  return (static_cast<double>(bytes) - 2 * static_cast<double>(device.cache_bytes)) / time_s;
}

std::optional<Warning> check_ceilings(double time_s, const Result& result, Buffers buffers,
                                      const Ceilings& ceilings, const DeviceInfo& device) {
  const Work& work = result.work.value();
  if (ceilings.copy_bytes_per_s &&
      memory_rate(work.certain_bytes.value_or(work.bytes), time_s, device) >
          ceiling_margin * *ceilings.copy_bytes_per_s) {
    return Warning{"above-ceiling",
                   fmt::format("{:.0f} GB/s is more than the cache explains: the device copies at "
                               "{:.0f} GB/s",
                               static_cast<double>(work.bytes) / time_s * 1e-9,
                               *ceilings.copy_bytes_per_s * 1e-9)};
  }
  const double flops_per_s = static_cast<double>(work.flops) / time_s;
  const std::optional<double> most = most_flops_per_s(result, buffers, ceilings, device);
  if (most && flops_per_s > ceiling_margin * *most) {
    return Warning{"above-ceiling",
                   fmt::format("{:.0f} GFLOP/s is more than the device's {:.0f} GFLOP/s for {}",
                               flops_per_s * 1e-9, *most * 1e-9, type_of_work(result))};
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
