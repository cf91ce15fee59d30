#pragma once

#include <optional>
#include <vector>

#include "measure/host_load.hpp"
#include "measure/sampling.hpp"
#include "report/report.hpp"

/// Reasons to doubt a time. docs/method.md gives the rules.
namespace gpugauge {

/// Holds a call that is nearly all busy kernel against the host's clock.
std::optional<Warning> check_device_clock(const Sample& sample);

struct ClockChoice {
  Clock clock = Clock::device;
  std::optional<Warning> doubt{};
};

/// Holds device time against the host's clock. Where the device's timestamps are impossible, or
/// `doubts` has one about its clock, it puts the host's times in their place.
ClockChoice reconcile_clocks(std::vector<Sample>& samples, const DeviceInfo& device,
                             const std::vector<Warning>& doubts = {}, bool is_host_busy = false);

std::optional<Warning> check_host_load(const CoreUse& use, const std::vector<Sample>& samples,
                                       const DeviceInfo& device);

/// Whether more processes than the run's own compute on the card. `sensors` may be null.
std::optional<Warning> check_sharing(const Sensors* sensors, std::size_t own_processes);

/// Whether a call on a new input took too much longer than one on a known input.
bool suggests_memory(double unseen_s, double seen_s, const DeviceInfo& device);

/// Fills in the type of the work's arithmetic, from its buffers.
Work with_type(Work work, std::span<const BufferSpec> buffers);

/// The rate at which the bytes that must move would have, less what a cache can hold.
double memory_rate(std::uint64_t bytes, double time_s, const DeviceInfo& device);

/// Reading alone is somewhat faster than the copy that sets the ceiling.
inline constexpr double ceiling_margin = 1.25;

/// Holds the result's work, done in this time, against the copy rate and the rate for its type.
std::optional<Warning> check_ceilings(double time_s, const Result& result, Buffers buffers,
                                      const Ceilings& ceilings, const DeviceInfo& device);

std::optional<Warning> check_clock_rate(const std::vector<Sample>& samples, const WarmUp& warm,
                                        const DeviceInfo& device);

}  // namespace gpugauge
