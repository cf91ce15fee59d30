#include "compare/accept.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "compare/gate.hpp"
#include "report/figures.hpp"
#include "report/json_input.hpp"
#include "report/json_output.hpp"
#include "report/report_json.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

void require_same_method(const Report& baseline, const Report& report) {
  if (report.origin != Origin::gpugauge) {
    throw BadInput(fmt::format("{}'s results are not verified", name_of(report.origin)));
  }
  for (const Difference& setting : settings_differences(baseline, report)) {
    if (!contains({"cache", "seed", "guard_zones", "in_process"}, setting.what)) continue;
    throw BadInput(fmt::format("{} is '{}' in the baseline and '{}' in the report", setting.what,
                               setting.base, setting.next));
  }
}

/// A time belongs to one model of device. An error is much the same on all of one type.
void require_same_device(const DeviceRecord& before, const DeviceRecord& after, bool is_timed) {
  if (before.type == after.type && (!is_timed || before.name == after.name)) return;
  throw BadInput(fmt::format("{} is {} in the baseline and {} in the report", before.id,
                             before.name, after.name));
}

/// Gives the result the id that its device has in the baseline, and the baseline that device.
void adopt_device(Result& result, const Report& report, const std::vector<DevicePair>& partners,
                  Report& baseline, Json& devices) {
  const DeviceRecord* own = device_of(report, result);
  const auto partner = std::ranges::find(partners, result.device, &DevicePair::next);
  if (partner != partners.end() && !partner->base.empty()) result.device = partner->base;
  if (own == nullptr) return;
  for (const DeviceRecord& device : baseline.devices) {
    if (device.id == result.device) require_same_device(device, *own, result.time.has_value());
  }
  if (device_of(baseline, result) != nullptr) return;
  DeviceRecord& added = baseline.devices.emplace_back(*own);
  added.id = result.device;
  devices.push_back(json_of(added));
}

/// A case that this machine, or this part of a run, could not have had is not gone.
bool is_gone(const Result& lost, const Report& report, const std::vector<DevicePair>& partners) {
  const auto partner = std::ranges::find(partners, lost.device, &DevicePair::base);
  const bool is_unavailable = std::ranges::any_of(report.unavailable, [&](const Unavailable& it) {
    return it.what == lost.backend || it.what == lost.backend + "/" + lost.impl;
  });
  return report.complete && report.settings.shard.value_or(Shard{}).count == 1 &&
         partner != partners.end() && !partner->next.empty() && !is_unavailable;
}

}  // namespace

Accepted accept_cases(const Report& report, const std::string& baseline_file,
                      const NameFilter& matches) {
  const std::string text = read_file(baseline_file, json_limit_bytes);
  Report baseline = report_from(JsonDocument(text, baseline_file).root());
  require_same_method(baseline, report);
  Json head = Json::parse(text);
  std::vector<std::string> lines;
  for (const Json& result : head.at("results")) lines.push_back(json_text(result));
  head.erase("results");

  Accepted accepted;
  const std::vector<DevicePair> partners = pair_devices(baseline, report);
  for (const Pair& pair : pair_cases(baseline, report)) {
    if (!matches(pair.name)) continue;
    if (pair.next == nullptr) {
      if (!is_gone(*pair.base, report, partners)) continue;
      lines.at(pair.base - baseline.results.data()).clear();
      accepted.dropped.push_back(pair.name);
      continue;
    }
    if (is_failure(pair.next->status) || !over_limit(*pair.next).empty()) {
      ++accepted.failed;
      continue;
    }
    Result result = *pair.next;
    adopt_device(result, report, partners, baseline, head["devices"]);
    (pair.base != nullptr ? lines.at(pair.base - baseline.results.data()) : lines.emplace_back()) =
        result_json(result);
    ++accepted.cases;
  }
  std::erase(lines, "");
  if (accepted.cases + accepted.failed + accepted.dropped.size() == 0) {
    throw BadInput(fmt::format("no case of {} matches", report.source));
  }
  accepted.text = report_text(head, lines);
  return accepted;
}

}  // namespace gpugauge
