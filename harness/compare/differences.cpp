#include "compare/differences.hpp"

#include <fmt/format.h>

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
}

std::string hosts_of(const Report& report) {
  std::set<std::string> hosts;
  for (const DeviceRecord& device : report.devices) hosts.insert(device.host);
  return listed(hosts);
}

}  // namespace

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
