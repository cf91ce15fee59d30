#include "compare/fleet_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/figures.hpp"
#include "support/statistics.hpp"

namespace gpugauge {
namespace {

struct FigureKind {
  const char* name;
  std::optional<double> Ceilings::*ceiling;
  double unit;
  const char* unit_name;
  /// How far sound cards differ.
  double least_gap;
  const char* cause;
};

constexpr const char* slow_link = "its PCIe link, or the host's memory on its side";
constexpr const char* slow_cores = "its clock is held down, by heat or by a power limit";
constexpr const char* soak_prefix = "soak of ";

constexpr std::array<FigureKind, 10> figure_kinds{{
    {"copy rate", &Ceilings::copy_bytes_per_s, 1e9, "GB/s", 0.05, "its memory is slower"},
    {"float32 rate", &Ceilings::f32_flops_per_s, 1e12, "TFLOP/s", 0.05, slow_cores},
    {"float64 rate", &Ceilings::f64_flops_per_s, 1e12, "TFLOP/s", 0.1, slow_cores},
    {"float16 rate", &Ceilings::f16_flops_per_s, 1e12, "TFLOP/s", 0.1, slow_cores},
    {"float8 rate", &Ceilings::f8_flops_per_s, 1e12, "TFLOP/s", 0.1, slow_cores},
    {"upload rate", &Ceilings::upload_bytes_per_s, 1e9, "GB/s", 0.3, slow_link},
    {"download rate", &Ceilings::download_bytes_per_s, 1e9, "GB/s", 0.3, slow_link},
    {"PCIe lanes", nullptr, 1, "lanes", 0.3, "it is badly seated, or in a narrow slot"},
    {"memory size", nullptr, 1e9, "GB", 0.02,
     "memory has been retired, or its ECC or MIG mode differs"},
    {soak_prefix, nullptr, 1, "calls/s", 0.05,
     "it slows under a lasting load, as with poor cooling"},
}};

void add_cause(FleetDevice& device, const std::string& cause) {
  if (std::ranges::count(device.causes, cause) == 0) device.causes.push_back(cause);
}

void read_health(FleetDevice& device, const DeviceRecord& record) {
  struct Counter {
    const char* name;
    /// What it may have reached, and what it may gain in one run.
    double most;
    double most_gain;
    const char* cause;
  };
  constexpr double any = std::numeric_limits<double>::infinity();
  constexpr const char* bad_memory = "its memory is failing";
  constexpr std::array<Counter, 7> counters{
      {{"ecc_uncorrected", 0, 0, bad_memory},
       {"remap_failed", 0, 0, bad_memory},
       {"remap_pending", 0, 0, "it needs a reset to take bad memory out of use"},
       {"retired_pages", 59, 0, bad_memory},
       {"remapped_rows", any, 0, bad_memory},
       {"ecc_corrected", any, 10, bad_memory},
       {"pcie_replays", any, 100, "its PCIe link has errors"}}};
  for (const auto& [name, most, most_gain, cause] : counters) {
    if (!record.health_before.contains(name) && !record.health_after.contains(name)) continue;
    const double after =
        (record.health_after.contains(name) ? record.health_after : record.health_before).at(name);
    const double before =
        record.health_before.contains(name) ? record.health_before.at(name) : after;
    if (after <= most && after - before <= most_gain) continue;
    device.evidence.push_back(
        {.name = name,
         .message = fmt::format("{:g} before the run, and {:g} after it", before, after),
         .verdict = "unhealthy"});
    add_cause(device, cause);
  }
}

std::vector<double> logs_of_figure(const auto& devices, const std::string& name) {
  std::vector<double> logs;
  for (const FleetDevice* device : devices) {
    if (device->figures.contains(name)) logs.push_back(std::log(device->figures.at(name)));
  }
  return logs;
}

}  // namespace

void read_figures(FleetDevice& device, const DeviceRecord& record, const Report& report) {
  read_health(device, record);
  if (record.type != DeviceType::gpu) return;
  for (const FigureKind& kind : figure_kinds) {
    if (kind.ceiling != nullptr) {
      device.figures[kind.name] = (record.ceilings.*kind.ceiling).value_or(0);
    }
  }
  device.figures["memory size"] = static_cast<double>(record.memory_bytes);
  if (record.state && record.state->readings.contains("pcie_lanes")) {
    device.figures["PCIe lanes"] = record.state->readings.at("pcie_lanes");
  }
  for (const Result& result : report.results) {
    if (!result.soak || result.soak->series.empty() || device_of(report, result) != &record) {
      continue;
    }
    const std::vector<SoakPoint>& series = result.soak->series;
    std::vector<double> last_s;
    for (const SoakPoint& point : std::span(series).last(1 + series.size() / 10)) {
      last_s.push_back(point.time_s);
    }
    device.figures[soak_prefix + result.name] = 1 / median(std::move(last_s));
  }
  std::erase_if(device.figures,
                [](const auto& it) { return !std::isnormal(it.second) || it.second < 0; });
}

void judge_figures(std::span<FleetDevice* const> devices, std::span<const FleetDevice* const> good,
                   double threshold) {
  constexpr double deviations = 5;
  // By figure: the usual logarithm, and how far the devices spread.
  std::map<std::string, std::pair<double, double>> usual;
  for (FleetDevice* device : devices) {
    for (const auto& [name, value] : device->figures) {
      if (!usual.contains(name)) {
        const std::vector<double> all = logs_of_figure(devices, name);
        const std::vector<double> wanted = logs_of_figure(good, name);
        // Of two, the median would be half way to the bad one.
        const double centre = all.size() == 2 ? std::ranges::max(all) : median(all);
        usual[name] = wanted.empty() ? std::pair(centre, all.size() > 2 ? robust_deviation(all) : 0)
                                     : std::pair(median(wanted), 0.0);
      }
      const auto [centre, spread] = usual.at(name);
      const FigureKind& kind = *std::ranges::find_if(
          figure_kinds, [&name = name](const FigureKind& it) { return name.starts_with(it.name); });
      const double least =
          std::log1p(name == "memory size" ? kind.least_gap : std::max(threshold, kind.least_gap));
      if (centre - std::log(value) <= std::clamp(deviations * spread, least, 3 * least)) continue;
      device->evidence.push_back(
          {.name = name,
           .message =
               fmt::format("{:.4g} {}, against the {}'s {:.4g}", value / kind.unit, kind.unit_name,
                           good.empty() ? "group" : "baseline", std::exp(centre) / kind.unit),
           .verdict = name == "memory size" ? "unhealthy" : "slow"});
      add_cause(*device, kind.cause);
    }
  }
}

}  // namespace gpugauge
