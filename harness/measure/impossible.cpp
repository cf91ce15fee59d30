#include <fmt/core.h>

#include <algorithm>

#include "measure/phases.hpp"
#include "measure/warnings.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

/// Times the copy rate. A CPU reads far faster than it copies, and its caches are hard to know.
constexpr double most_on_gpu = 1.5;
constexpr double most_on_cpu = 4;

double median_time_s(CaseRun& run, const Enqueue& work) {
  constexpr std::size_t calls = 9;
  std::vector<double> times_s(calls);
  for (double& time_s : times_s) time_s = run.device.time(work, run.lead_s).device_s;
  return median(std::move(times_s));
}

/// A copy or a fill may be somewhat quicker than a kernel, so the time must be near to that of
/// nothing at all.
void require_a_launch(CaseRun& run, double time_s) {
  const Ceilings& ceilings = run.procedure.device.ceilings;
  const bool must_write = std::ranges::any_of(run.problem.data().specs, [](const BufferSpec& spec) {
    return spec.role == Role::output && !spec.aliases && spec.size_bytes != 0;
  });
  if (!must_write || time_s >= ceilings.empty_kernel_s.value_or(0)) return;
  const double nothing_s = median_time_s(run, [] {});
  const double empty_s = median_time_s(run, run.device.empty_probe().enqueue);
  const double launch_s = empty_s - nothing_s;
  const bool can_tell = launch_s > std::max(nothing_s / 4, 2 * ceilings.clock_tick_s.value_or(0));
  if (!can_tell || time_s > nothing_s + launch_s / 3) return;
  throw OutsideWindow(
      run.device, fmt::format("a call takes {:.2f} µs, and an empty kernel {:.2f} µs", time_s * 1e6,
                              empty_s * 1e6));
}

/// The device may have been busy during the run's own probe, so the accused gets a new one.
std::optional<double> copy_rate_now(CaseRun& run) {
  try {
    const Probe probe = run.device.copy_probe();
    return probe.amount / median_time_s(run, probe.enqueue);
  } catch (const OutOfMemory&) {
    return std::nullopt;
  }
}

}  // namespace

void require_possible(CaseRun& run, const Timing& timing) {
  const double time_s = median(timing.rounds.front());
  const bool is_gpu = run.info.type == DeviceType::gpu;
  if (is_gpu && timing.clock == Clock::device) require_a_launch(run, time_s);

  Work& work = run.result.work.value();
  Ceilings ceilings = run.procedure.device.ceilings;
  const auto is_beaten = [&](std::uint64_t bytes, double margin) {
    return ceilings.copy_bytes_per_s &&
           memory_rate(bytes, time_s, run.info) > margin * *ceilings.copy_bytes_per_s;
  };
  // So it reads only a part of its arrays, and their size would make nonsense of its rate.
  if (work.certain_bytes && is_beaten(work.bytes, ceiling_margin)) work.bytes = *work.certain_bytes;
  const std::optional<double> fresh =
      is_beaten(work.bytes, ceiling_margin) ? copy_rate_now(run) : std::nullopt;
  ceilings.copy_bytes_per_s = std::max(ceilings.copy_bytes_per_s, fresh);
  if (fresh && is_beaten(work.bytes, is_gpu ? most_on_gpu : most_on_cpu)) {
    throw WrongOutput(fmt::format(
        "the work cannot have been done in {:.1f} µs: its {} bytes would move at {:.0f} GB/s, and "
        "the device copies at {:.0f} GB/s. If it needs fewer bytes, the workload must say so",
        time_s * 1e6, work.bytes, static_cast<double>(work.bytes) / time_s * 1e-9,
        ceilings.copy_bytes_per_s.value_or(0) * 1e-9));
  }
  // Another algorithm may need fewer operations, so their ceiling only casts doubt.
  add_warning(run.result.warnings, check_ceilings(time_s, run.result, run.work.placement->buffers(),
                                                  ceilings, run.info));
}

}  // namespace gpugauge
