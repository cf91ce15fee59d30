#include "compare/differences.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "compare/pairing.hpp"
#include "report/revision.hpp"

namespace gpugauge {
namespace {

std::vector<Difference> only_unequal(std::vector<Difference> all) {
  std::erase_if(all, [](const Difference& entry) { return entry.base == entry.next; });
  return all;
}

/// Sets, since a merged report has a device of one id on each of its hosts.
using Facts = std::map<std::string, std::set<std::string>>;

Facts facts_of(const Report& report, const std::string& id) {
  Facts facts;
  for (const DeviceRecord& device : report.devices) {
    if (device.id != id) continue;
    facts["name"].insert(device.name);
    facts["driver"].insert(device.driver);
    for (const auto& [library, version] : device.libraries) facts[library].insert(version);
  }
  return facts;
}

std::string listed(const std::set<std::string>& values) {
  return fmt::format("{}", fmt::join(values, ", "));
}

struct Reading {
  const char* key;
  const char* title;
  const char* unit;
  /// Less than this is how the same card differs from itself.
  double least_difference;
};

constexpr Reading card_readings[] = {
    {"power_limit_w", "power limit", " W", 1},    {"sm_clock_mhz", "clock under load", " MHz", 40},
    {"max_sm_clock_mhz", "top clock", " MHz", 1}, {"memory_clock_mhz", "memory clock", " MHz", 10},
    {"temperature_c", "temperature", " °C", 10},  {"pcie_generation", "PCIe generation", "", 1},
    {"pcie_lanes", "PCIe lanes", "", 1}};

void add_state(std::vector<Difference>& all, const Report& base, const Report& next,
               const DevicePair& pair) {
  const auto before = std::ranges::find(base.devices, pair.base, &DeviceRecord::id);
  const auto after = std::ranges::find(next.devices, pair.next, &DeviceRecord::id);
  if (before == base.devices.end() || after == next.devices.end()) return;
  const std::optional<CardState>& then = before->state;
  const std::optional<CardState>& now = after->state;
  if (!then || !now) return;
  for (Difference& entry : state_differences(*then, *now)) {
    entry.what.insert(0, pair.base + " ");
    all.push_back(std::move(entry));
  }
  const auto sharing = [](const Report& report, const DeviceRecord& device) {
    return was_shared(report, device) ? "yes" : "no";
  };
  all.push_back(
      {pair.base + " shared with other processes", sharing(base, *before), sharing(next, *after)});
}

void add_device(std::vector<Difference>& all, const Report& base, const Report& next,
                const DevicePair& pair) {
  Facts before = facts_of(base, pair.base);
  Facts after = facts_of(next, pair.next);
  const auto add = [&](const std::string& fact) {
    all.push_back({(pair.base.empty() ? pair.next : pair.base) + " " + fact, listed(before[fact]),
                   listed(after[fact])});
  };
  add("name");
  if (pair.base.empty() || pair.next.empty()) return;
  all.push_back({pair.base + " id", pair.base, pair.next});
  add("driver");
  for (const auto& [fact, values] : after) before[fact];
  for (const auto& [fact, values] : before) {
    if (fact != "name" && fact != "driver") add(fact);
  }
  add_state(all, base, next, pair);
}

std::string hosts_of(const Report& report) {
  std::set<std::string> hosts;
  for (const DeviceRecord& device : report.devices) hosts.insert(device.host);
  return listed(hosts);
}

}  // namespace

bool was_shared(const Report& report, const DeviceRecord& device) {
  const auto says_so = [](const std::vector<Warning>& warnings) {
    return std::ranges::count(warnings, "shared-device", &Warning::kind) != 0;
  };
  return says_so(device.warnings) || std::ranges::any_of(report.results, [&](const Result& result) {
           return says_so(result.warnings) && device_of(report, result) == &device;
         });
}

std::vector<Difference> state_differences(const CardState& base, const CardState& next) {
  std::vector<Difference> all;
  for (const Reading& reading : card_readings) {
    if (!base.readings.contains(reading.key) || !next.readings.contains(reading.key)) continue;
    const double before = base.readings.at(reading.key);
    const double after = next.readings.at(reading.key);
    if (std::abs(after - before) < reading.least_difference) continue;
    all.push_back({reading.title, fmt::format("{:g}{}", before, reading.unit),
                   fmt::format("{:g}{}", after, reading.unit)});
  }
  all.push_back({"throttled by", fmt::to_string(fmt::join(base.throttle_reasons, ", ")),
                 fmt::to_string(fmt::join(next.throttle_reasons, ", "))});
  return only_unequal(std::move(all));
}

std::vector<Difference> settings_differences(const Report& base, const Report& next) {
  if (base.origin != next.origin) {
    return {{"tool", std::string(name_of(base.origin)), std::string(name_of(next.origin))}};
  }
  std::vector<Difference> all;
  for (const Setting& setting : all_settings()) {
    if (!setting.affects_results) continue;
    all.push_back({setting.key, text_of(setting, base.settings), text_of(setting, next.settings)});
  }
  all.push_back({"version", base.tool.version, next.tool.version});
  all.push_back({"commit", base.tool.commit, next.tool.commit});
  return only_unequal(std::move(all));
}

std::vector<Difference> run_differences(const Report& base, const Report& next) {
  std::vector<Difference> all;
  for (const DevicePair& pair : pair_devices(base, next)) add_device(all, base, next, pair);
  all.push_back({"host", hosts_of(base), hosts_of(next)});
  for (Difference& setting : settings_differences(base, next)) all.push_back(std::move(setting));
  all.push_back({"source", revision_text(base.revision), revision_text(next.revision)});
  std::map<std::string, Difference> meta;
  for (const auto& [key, value] : base.meta) meta[key].base = value;
  for (const auto& [key, value] : next.meta) meta[key].next = value;
  for (const auto& [key, sides] : meta) all.push_back({"meta " + key, sides.base, sides.next});
  all.push_back({"compiler", base.tool.compiler, next.tool.compiler});
  return only_unequal(std::move(all));
}

}  // namespace gpugauge
