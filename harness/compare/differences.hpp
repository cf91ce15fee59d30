#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

/// A side is empty where that report has no such thing.
struct Difference {
  std::string what{};
  std::string base{};
  std::string next{};
};

/// Among the devices that pair, their drivers and libraries, then the settings and the build.
std::vector<Difference> run_differences(const Report& base, const Report& next);

/// Whether the device, or any of its cases, is flagged `shared-device`.
bool was_shared(const Report& report, const DeviceRecord& device);

/// Where the states of two cards differ by enough to move a time, each value with its unit.
std::vector<Difference> state_differences(const CardState& base, const CardState& next);

/// Among the settings that decide what a result means. The shard is not one.
std::vector<Difference> settings_differences(const Report& base, const Report& next);

}  // namespace gpugauge
