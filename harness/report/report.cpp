#include "report/report.hpp"

#include <array>

namespace gpugauge {

std::string_view name_of(Status status) {
  constexpr std::array names{"pass",  "unsupported", "skipped", "wrong",
                             "error", "crash",       "timeout"};
  return names.at(static_cast<std::size_t>(status));
}

std::string_view name_of(Cache cache) { return cache == Cache::cold ? "cold" : "warm"; }

std::string_view name_of(DeviceType type) { return type == DeviceType::gpu ? "gpu" : "cpu"; }

std::string_view name_of(Origin origin) {
  constexpr std::array names{"gpugauge", "Google Benchmark", "NVBench"};
  return names.at(static_cast<std::size_t>(origin));
}

bool is_failure(Status status) { return status >= Status::wrong; }

}  // namespace gpugauge
