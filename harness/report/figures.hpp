#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/report.hpp"

/// What follows from a report's fields.
namespace gpugauge {

/// One median for each round that has samples.
std::vector<double> round_medians(const Timing& timing);

/// The median of the rounds' medians, with the least and the greatest of them.
struct TimeSummary {
  double median_s = 0;
  double low_s = 0;
  double high_s = 0;
};

std::optional<TimeSummary> summarise(const Timing& timing);

/// The time of a case that passed, if it is one that can be divided by.
std::optional<double> time_of(const Result& result);

/// The median of the rounds' times a call in a plain loop.
std::optional<double> loop_time_of(const Timing& timing);

/// Whether a plain loop runs at the pace of the host's launches, and not at the device's.
bool is_host_bound(const Result& result);

/// Whether the time includes launching and waiting, which those on the device's own clock do not.
bool is_timed_from_outside(const Result& result);

/// Whether a flag says that the work cannot have been done in this time.
bool has_impossible_time(const Result& result);

/// `time_of`, for choosing the fastest: an impossible time is none.
std::optional<double> ranked_time_of(const Result& result);

/// WORKLOAD/PARAMS: the case name without its backend and implementation.
std::string problem_of(const Result& result);

/// The device that a result ran on, or null if the report does not describe it.
const DeviceRecord* device_of(const Report& report, const Result& result);

/// A device that the report does not describe is taken for a GPU, unless its backend is `cpu`.
DeviceType device_type_of(const Report& report, const Result& result);

std::optional<double> error_of(const Result& result);

std::optional<double> bytes_per_s(const Result& result);

/// "f16", "f32" or "f64". Where the work does not say, its `type` parameter does, or it is "f32".
std::string type_of_work(const Result& result);

/// `type_of_work`, or "tf32" for float32 work that only tensor cores can have done in its time.
std::string ceiling_type(const Report& report, const Result& result);

/// TF32's is taken to be half of float16's.
std::optional<double> flops_ceiling(const Ceilings& ceilings, std::string_view type);

/// The least time that each of its device's ceilings allows a case; 0 where one is not known.
struct Floors {
  double memory_s = 0;
  double arithmetic_s = 0;
  double launch_s = 0;
};

Floors floors_of(const Report& report, const Result& result);

/// How near the case is to what bounds it: the larger of its bytes against the device's copy rate
/// and its operations against the device's rate for their type. 1 is the ceiling.
std::optional<double> ceiling_share(const Report& report, const Result& result);

/// One of the result's `metrics`.
std::optional<double> metric_named(const Result& result, const std::string& name);

/// What reports can be compared by. Less is better in each.
enum class Metric { time, end_to_end, energy, plan, loop };

std::string_view name_of(Metric metric);
Metric metric_called(std::string_view name);

/// In seconds, or joules for energy: as `time_of`, one that can be divided by.
std::optional<double> value_of(const Result& result, Metric metric);

struct ProblemResults {
  std::string problem;
  /// Those with a `ranked_time_of` fastest first, then the others in the report's order.
  std::vector<const Result*> results;
};

/// Problems in the order in which the report first has them.
std::vector<ProblemResults> by_problem(const Report& report);

/// Whether the devices are on more than one host, so that an id alone does not name one.
bool spans_hosts(const Report& report);

}  // namespace gpugauge
