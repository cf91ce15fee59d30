#include "report/figures.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>

#include "support/statistics.hpp"

namespace gpugauge {

std::vector<double> round_medians(const Timing& timing) {
  std::vector<double> medians;
  for (const std::vector<double>& round : timing.rounds) {
    std::vector<double> samples;
    samples.reserve(round.size());
    std::copy_if(round.begin(), round.end(), std::back_inserter(samples),
                 [](double sample) { return std::isfinite(sample); });
    if (!samples.empty()) medians.push_back(median(std::move(samples)));
  }
  return medians;
}

std::optional<TimeSummary> summarise(const Timing& timing) {
  const std::vector<double> medians = round_medians(timing);
  if (medians.empty()) return std::nullopt;
  const auto [low, high] = std::minmax_element(medians.begin(), medians.end());
  return TimeSummary{.median_s = median(medians), .low_s = *low, .high_s = *high};
}

std::optional<double> time_of(const Result& result) {
  if (result.status != Status::pass || !result.time) return std::nullopt;
  const auto summary = summarise(*result.time);
  if (!summary || summary->low_s <= 0) return std::nullopt;
  return summary->median_s;
}

std::optional<double> loop_time_of(const Timing& timing) {
  return timing.loop_rounds_s.empty() ? std::nullopt : std::optional(median(timing.loop_rounds_s));
}

bool is_host_bound(const Result& result) {
  const auto time_s = time_of(result);
  if (!time_s || result.time.value().clock == Clock::host) return false;
  const double loop_s = loop_time_of(*result.time).value_or(0);
  return loop_s > 1.25 * *time_s && result.time->enqueue_s > 0.75 * loop_s;
}

bool is_timed_from_outside(const Result& result) {
  return result.time && result.time->clock == Clock::host && result.backend != "cpu";
}

bool has_impossible_time(const Result& result) {
  return std::any_of(result.warnings.begin(), result.warnings.end(), [](const Warning& warning) {
    return warning.kind == "above-ceiling" || warning.kind == "remembers-input" ||
           warning.kind == "clock-mismatch";
  });
}

std::optional<double> ranked_time_of(const Result& result) {
  return has_impossible_time(result) ? std::nullopt : time_of(result);
}

std::string problem_of(const Result& result) {
  const std::string ending = "/" + result.backend + "/" + result.impl;
  if (!result.name.ends_with(ending)) return result.name;
  return result.name.substr(0, result.name.size() - ending.size());
}

const DeviceRecord* device_of(const Report& report, const Result& result) {
  for (const DeviceRecord& device : report.devices) {
    const bool same_host = device.host == result.host || device.host.empty() || result.host.empty();
    if (same_host && device.id == result.device) return &device;
  }
  return nullptr;
}

DeviceType device_type_of(const Report& report, const Result& result) {
  if (const DeviceRecord* device = device_of(report, result)) return device->type;
  return result.backend == "cpu" ? DeviceType::cpu : DeviceType::gpu;
}

std::optional<double> error_of(const Result& result) {
  return result.accuracy ? std::optional(result.accuracy->error) : std::nullopt;
}

std::optional<double> bytes_per_s(const Result& result) {
  const auto time_s = time_of(result);
  if (!time_s || !result.work || result.work->bytes == 0) return std::nullopt;
  return static_cast<double>(result.work->bytes) / *time_s;
}

std::string type_of_work(const Result& result) {
  if (result.work && !result.work->type.empty()) return result.work->type;
  const Value* named = result.params.has("type") ? &result.params.at("type") : nullptr;
  return named != nullptr && std::holds_alternative<std::string>(*named)
             ? std::get<std::string>(*named)
             : "f32";
}

std::optional<double> flops_ceiling(const Ceilings& ceilings, std::string_view type) {
  if (type == "f32") return ceilings.f32_flops_per_s;
  if (type == "f64") return ceilings.f64_flops_per_s;
  if (type == "f8") return ceilings.f8_flops_per_s;
  if (type == "i8") return ceilings.i8_flops_per_s;
  if (type == "tf32" && ceilings.f16_flops_per_s) return *ceilings.f16_flops_per_s / 2;
  return type == "f16" || type == "bf16" ? ceilings.f16_flops_per_s : std::nullopt;
}

std::string ceiling_type(const Report& report, const Result& result) {
  std::string type = type_of_work(result);
  const DeviceRecord* device = device_of(report, result);
  const auto time_s = time_of(result);
  if (type != "f32" || device == nullptr || !time_s || !result.work) return type;
  const double plain = device->ceilings.f32_flops_per_s.value_or(0);
  const bool is_on_tensor_cores = static_cast<double>(result.work->flops) / *time_s > plain &&
                                  flops_ceiling(device->ceilings, "tf32") > plain;
  return is_on_tensor_cores ? "tf32" : type;
}

Floors floors_of(const Report& report, const Result& result) {
  const DeviceRecord* device = device_of(report, result);
  if (device == nullptr || !result.work) return {};
  const auto least_s = [](std::uint64_t amount, const std::optional<double>& per_s) {
    return per_s && *per_s > 0 ? static_cast<double>(amount) / *per_s : 0;
  };
  const Ceilings& ceilings = device->ceilings;
  return {least_s(result.work->bytes, ceilings.copy_bytes_per_s),
          least_s(result.work->flops, flops_ceiling(ceilings, ceiling_type(report, result))),
          ceilings.empty_kernel_s.value_or(0)};
}

std::optional<double> ceiling_share(const Report& report, const Result& result) {
  const auto time_s = time_of(result);
  const Floors floors = floors_of(report, result);
  const double bound_s = std::max(floors.memory_s, floors.arithmetic_s);
  return time_s && bound_s > 0 ? std::optional(bound_s / *time_s) : std::nullopt;
}

std::optional<double> metric_named(const Result& result, const std::string& name) {
  const auto found = result.metrics.find(name);
  return found != result.metrics.end() ? std::optional(found->second) : std::nullopt;
}

std::string_view name_of(Metric metric) {
  constexpr std::array names{"time", "end-to-end", "energy", "plan", "loop"};
  return names.at(static_cast<std::size_t>(metric));
}

Metric metric_called(std::string_view name) {
  for (const Metric metric : {Metric::end_to_end, Metric::energy, Metric::plan, Metric::loop}) {
    if (name_of(metric) == name) return metric;
  }
  return Metric::time;
}

std::optional<double> value_of(const Result& result, Metric metric) {
  const auto time_s = time_of(result);
  if (!time_s || metric == Metric::time) return time_s;
  const Timing& time = result.time.value();
  const std::optional<double> value = metric == Metric::energy ? metric_named(result, "energy_j")
                                      : metric == Metric::plan ? time.plan_s
                                      : metric == Metric::loop ? loop_time_of(time)
                                                               : time.end_to_end_s;
  return value && *value > 0 ? value : std::nullopt;
}

std::vector<ProblemResults> by_problem(const Report& report) {
  std::vector<ProblemResults> problems;
  std::map<std::string, std::size_t> positions;
  std::multimap<double, std::pair<std::size_t, const Result*>> by_time;
  for (const Result& result : report.results) {
    const auto [entry, is_new] = positions.emplace(problem_of(result), problems.size());
    if (is_new) problems.push_back({entry->first, {}});
    by_time.emplace(ranked_time_of(result).value_or(std::numeric_limits<double>::infinity()),
                    std::pair(entry->second, &result));
  }
  for (const auto& [time_s, placed] : by_time) {
    problems[placed.first].results.push_back(placed.second);
  }
  return problems;
}

bool spans_hosts(const Report& report) {
  return std::any_of(report.devices.begin(), report.devices.end(), [&](const DeviceRecord& device) {
    return device.host != report.devices.front().host;
  });
}

}  // namespace gpugauge
