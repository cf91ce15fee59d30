#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "catalog/problems.hpp"
#include "cli/command.hpp"

/// A flag's text as a number. Each function throws BadInput, which names the flag.
namespace gpugauge {

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::int64_t least,
                          std::int64_t most = std::numeric_limits<std::int64_t>::max());

/// A finite number from `least`, followed by `unit`.
double parse_number(const std::string& flag, const std::string& text, double least,
                    const std::string& unit = "");

/// "5%" is 0.05. A bare number is refused, since 0.05 could mean either.
double parse_percentage(const std::string& flag, const std::string& text);

void declare_selection(Flags& flags, Selection& selection);
void declare_filter(Flags& flags, std::optional<std::string>& filter);
void declare_plugins(Flags& flags, std::vector<std::string>& plugins);

}  // namespace gpugauge
