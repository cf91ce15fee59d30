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

/// Among the settings that decide what a result means. The shard is not one.
std::vector<Difference> settings_differences(const Report& base, const Report& next);

}  // namespace gpugauge
