#pragma once

#include <optional>
#include <string>

/// Values for people to read. A number that does not exist gives empty text.
namespace gpugauge {

/// Three significant digits, and no exponent: "0.0123", "7.75", "3022".
std::string three_digits(std::optional<double> value);

/// "7.75 µs"
std::string duration_text(std::optional<double> seconds);

/// "252 mJ"
std::string energy_text(std::optional<double> joules);

/// "1.03×"
std::string ratio_text(std::optional<double> ratio);

/// 0.05 is "5.0%", and 0.95 is "95%".
std::string percent_text(std::optional<double> share);

/// "1.7e-07". A count of mismatches is a whole number.
std::string error_text(std::optional<double> error);

/// The start of a message. A compiler's log can run to pages; the report keeps all of it.
std::string shortened(const std::string& message, std::size_t characters = 400);

}  // namespace gpugauge
