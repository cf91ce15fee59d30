#include "cli/flag_values.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "catalog/values.hpp"
#include "support/context.hpp"
#include "support/text.hpp"

namespace gpugauge {

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::int64_t least,
                          std::int64_t most) {
  const std::int64_t value = with_context(flag, [&] { return parse_integer(text); });
  if (value < least || value > most) {
    throw BadInput(fmt::format("{}: {} is not between {} and {}", flag, value, least, most));
  }
  return static_cast<std::uint64_t>(value);
}

double parse_number(const std::string& flag, const std::string& text, double least,
                    const std::string& unit) {
  const std::string_view typed = trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(typed.begin(), typed.end(), value);
  if (error != std::errc() || trimmed({end, typed.end()}) != unit || !std::isfinite(value) ||
      value < least) {
    throw BadInput(fmt::format("{}: expected a number from {}{}, such as {}; found '{}'", flag,
                               least, unit.empty() ? "" : " followed by " + unit,
                               unit.empty() ? "1.25" : "2.5" + unit, text));
  }
  return value;
}

double parse_percentage(const std::string& flag, const std::string& text) {
  return parse_number(flag, text, 0, "%") / 100;
}

}  // namespace gpugauge
