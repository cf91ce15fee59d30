#pragma once

#include <ctime>
#include <optional>
#include <string>

namespace gpugauge {

/// "2026-01-31T12:00:00Z", or with an offset such as "+02:00". Nothing for any other text.
std::optional<std::time_t> parse_instant(const std::string& text);

}  // namespace gpugauge
