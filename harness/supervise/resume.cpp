#include "supervise/resume.hpp"

#include <fmt/format.h>

#include <map>

namespace gpugauge {
namespace {

/// All that must be equal for two runs' samples to belong in one report.
std::map<std::string, std::string> conditions_of(const Report& report) {
  const Settings& settings = report.settings;
  const Shard shard = settings.shard.value_or(Shard{});
  std::vector<std::string> devices;
  for (const DeviceRecord& device : report.devices) {
    std::string libraries;
    for (const auto& [name, version] : device.libraries) {
      libraries += fmt::format(", {} {}", name, version);
    }
    devices.push_back(fmt::format("{} ({} on {}, driver {}{})", device.id, device.name, device.host,
                                  device.driver, libraries));
  }
  return {{"--seed", std::to_string(settings.seed)},
          {"--cache", std::string(name_of(settings.cache))},
          {"--rounds", std::to_string(settings.rounds)},
          {"--no-timing", settings.timing ? "off" : "on"},
          {"--in-process", settings.in_process ? "on" : "off"},
          {"--no-guard-zones", settings.guard_zones ? "off" : "on"},
          {"--shard", fmt::format("{}/{}", shard.index, shard.count)},
          {"the selection", settings.selection},
          {"the devices", fmt::format("{}", fmt::join(devices, " and "))},
          {"gpugauge", report.tool.version + " " + report.tool.commit}};
}

}  // namespace

void resume_from(Report earlier, const std::vector<Case>& cases, Journal& journal) {
  Report& header = journal.header();
  const auto now = conditions_of(header);
  for (const auto& [what, then] : conditions_of(earlier)) {
    if (then != now.at(what)) {
      throw BadInput(fmt::format("cannot resume: it was made with {} {}, and this run has {}", what,
                                 then, now.at(what)));
    }
  }
  header.label = earlier.label;
  header.started = earlier.started;
  header.devices = earlier.devices;

  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    places[{cases[i].blank.name, cases[i].blank.device}] = i;
  }
  for (Result& result : earlier.results) {
    const auto place = places.extract({result.name, result.device});
    if (place.empty()) {
      throw BadInput(fmt::format("cannot resume: it has {} on {}, which this run would lose",
                                 result.name, result.device));
    }
    journal.add_round(place.mapped(), std::move(result));
  }
}

}  // namespace gpugauge
