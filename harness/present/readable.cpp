#include "present/readable.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace gpugauge {
namespace {

/// The least value that three digits round up to the next power of ten.
constexpr double rounds_up = 0.9995;

std::string with_prefix(std::optional<double> amount, const char* unit) {
  if (!amount) return "";
  double value = *amount;
  for (const char* prefix : {"", "m", "µ"}) {
    if (std::abs(value) >= rounds_up) return three_digits(value) + " " + prefix + unit;
    value *= 1000;
  }
  return three_digits(value) + " n" + unit;
}

}  // namespace

std::string three_digits(std::optional<double> value) {
  if (!value) return "";
  const double size = std::abs(*value);
  if (!(size >= 1e-4 && size < 1e9)) return fmt::format("{:.3g}", *value);
  const int decimals = 2 - static_cast<int>(std::floor(std::log10(size / rounds_up)));
  return fmt::format("{:.{}f}", *value, std::max(decimals, 0));
}

std::string duration_text(std::optional<double> seconds) { return with_prefix(seconds, "s"); }

std::string energy_text(std::optional<double> joules) { return with_prefix(joules, "J"); }

std::string ratio_text(std::optional<double> ratio) {
  return ratio ? three_digits(ratio) + "×" : "";
}

std::string percent_text(std::optional<double> share) {
  if (!share) return "";
  return fmt::format("{:.{}f}%", *share * 100, std::abs(*share) < 0.0995 ? 1 : 0);
}

std::string error_text(std::optional<double> error) {
  if (!error) return "";
  if (std::isnan(*error)) return "not finite";
  const bool is_count = *error == std::floor(*error) && *error < 1e10;
  return is_count ? fmt::format("{:.0f}", *error) : fmt::format("{:.1e}", *error);
}

std::string shortened(const std::string& message, std::size_t characters) {
  const std::string start = fmt::format("{:.{}}", message, characters);
  return start.size() < message.size() ? start + "…" : start;
}

}  // namespace gpugauge
