#include "report/report.hpp"

#include <fmt/core.h>

#include <array>

namespace gpugauge {
namespace {

template <class Plain>
std::string setting_text(const Plain& value) {
  return fmt::format("{}", value);
}
std::string setting_text(Cache cache) { return std::string(name_of(cache)); }
std::string setting_text(const std::optional<double>& number) {
  return number ? setting_text(*number) : "";
}
std::string setting_text(const std::optional<Shard>& shard) {
  return fmt::format("{}/{}", shard.value_or(Shard{}).index, shard.value_or(Shard{}).count);
}

std::string setting_text(const std::vector<PluginFile>& files) {
  std::string text;
  for (const PluginFile& file : files) {
    text += fmt::format("{}{} ({:.12})", text.empty() ? "" : ", ", file.name, file.sha256);
  }
  return text;
}

}  // namespace

std::span<const Setting> all_settings() {
  static const std::vector<Setting> rows{
      {"cache", &Settings::cache, "--cache", "cold|warm",
       "Whether the cache is evicted before each sample"},
      {"rounds", &Settings::rounds, "--rounds", "N", "How many fresh processes time each case",
       true, 1, 1000},
      {"seed", &Settings::seed, "--seed", "N", "Chooses the generated inputs"},
      {"timing", &Settings::timing, "--no-timing", nullptr, "Verify only, in one round"},
      {"in_process", &Settings::in_process, "--in-process", nullptr,
       "Use no worker processes: for debuggers and profilers"},
      {"guard_zones", &Settings::guard_zones, "--no-guard-zones", nullptr,
       "Give buffers their exact sizes, so that a memory checker sees stray reads"},
      {"tune", &Settings::tune, "--tune", nullptr,
       "Also search the alternative plans of built-in implementations"},
      {"energy", &Settings::energy, "--energy", nullptr,
       "Also measure joules a call and watts, on NVIDIA cards; adds under 2 s a case"},
      {"explain", &Settings::explain, "--explain", nullptr,
       "Also list the kernels that each call launches, on CUDA, and say what bounds it", false},
      {"limit", &Settings::limit, "--limit", "NUMBER",
       "The relative error that inexact workloads allow, in place of their own limit"},
      {"shard", &Settings::shard, "--shard", "I/N", "Run part I (from 0) of N, split by problem",
       false},
      {.key = "selection", .member = &Settings::selection, .affects_results = false},
      {.key = "pairing", .member = &Settings::pairing, .affects_results = false},
      {.key = "plugins", .member = &Settings::plugins, .affects_results = false}};
  return rows;
}

std::string text_of(const Setting& setting, const Settings& settings) {
  return std::visit([&](auto member) { return setting_text(settings.*member); }, setting.member);
}

std::string config_text(const Params& config) {
  std::string text;
  for (const auto& [name, value] : config) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", name,
                        std::visit([](const auto& held) { return setting_text(held); }, value));
  }
  return text;
}

std::string_view name_of(Status status) {
  constexpr std::array names{"pass",  "unsupported", "skipped", "wrong",
                             "error", "crash",       "timeout", "unverified"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Cache cache) { return cache == Cache::cold ? "cold" : "warm"; }

std::string_view name_of(Clock clock) { return clock == Clock::device ? "device" : "host"; }

std::string_view name_of(DeviceType type) {
  if (type == DeviceType::accelerator) return "accelerator";
  return type == DeviceType::gpu ? "gpu" : "cpu";
}

std::string_view name_of(Origin origin) {
  constexpr std::array names{"gpugauge", "Google Benchmark", "NVBench"};
  return names.at(static_cast<std::size_t>(origin));
}

bool is_failure(Status status) { return status >= Status::wrong; }

}  // namespace gpugauge
