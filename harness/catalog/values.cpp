#include "catalog/values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <optional>

#include "gpugauge/errors.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr auto absent = std::string_view::npos;

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

[[noreturn]] void fail_as_too_large(std::string_view text) {
  throw BadInput(fmt::format("'{}' overflows: whole numbers go up to 2^63 - 1", text));
}

/// BASE^EXPONENT, with an optional +OFFSET or -OFFSET.
std::optional<std::int64_t> parse_power(std::string_view text) {
  const std::size_t caret = text.find('^');
  if (caret == absent) return std::nullopt;
  const std::size_t sign = std::min(text.find_first_of("+-", caret), text.size());
  const auto base = whole_text_as<std::uint32_t>(text.substr(0, caret));
  const auto exponent = whole_text_as<std::uint32_t>(text.substr(caret + 1, sign - caret - 1));
  const auto offset =
      whole_text_as<std::uint32_t>(sign < text.size() ? text.substr(sign + 1) : "0");
  if (!base || !exponent || !offset || *base < 2) return std::nullopt;
  std::int64_t value = 1;
  for (std::uint32_t i = 0; i < *exponent; ++i) {
    if (__builtin_mul_overflow(value, *base, &value)) fail_as_too_large(text);
  }
  if (sign < text.size() && text[sign] == '-') return value - *offset;
  if (__builtin_add_overflow(value, *offset, &value)) fail_as_too_large(text);
  return value;
}

template <class Number>
Number within_bounds(const Parameter& parameter, Number number) {
  if (static_cast<double>(number) < parameter.minimum) {
    throw BadInput(fmt::format("{} is too small: the least is {}", number, parameter.minimum));
  }
  if (static_cast<double>(number) > parameter.maximum) {
    throw BadInput(fmt::format("{} is too large: the most is {}", number, parameter.maximum));
  }
  return number;
}

std::optional<ByteSize> parse_byte_size(std::string_view text) {
  if (!text.ends_with('B')) return std::nullopt;
  constexpr std::array<std::string_view, 4> units{"KiB", "MiB", "GiB", "TiB"};
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (!text.ends_with(units[i])) continue;
    const std::string_view number = trimmed(text.substr(0, text.size() - units[i].size()));
    const double bytes = std::ldexp(parse_real(number), 10 * static_cast<int>(i + 1));
    if (bytes >= 0x1p63) fail_as_too_large(text);
    return ByteSize{static_cast<std::uint64_t>(std::max(bytes, 0.0))};
  }
  throw BadInput(
      fmt::format("'{}' has no known unit: sizes are in {}", text, fmt::join(units, ", ")));
}

/// "1,024" arrives as two values, and the second gives it away.
std::int64_t parse_count(const Parameter& parameter, std::string_view text) {
  const std::int64_t count = parse_integer(text);
  if (text.size() == 3 && text.starts_with('0')) {
    throw BadInput(
        "commas separate values: write a number without thousands separators or leading zeros");
  }
  return within_bounds(parameter, count);
}

Value parse_shape(const Parameter& parameter, std::string text) {
  std::replace(text.begin(), text.end(), 'X', 'x');
  std::vector<std::int64_t> extents;
  for (const std::string& extent : split(text, 'x')) {
    extents.push_back(parse_count(parameter, extent));
  }
  return fmt::format("{}", fmt::join(extents, "x"));
}

TypedValue parse_value(const Parameter& parameter, std::string_view text) {
  switch (parameter.kind) {
    case ParameterKind::integer:
      if (parameter.unit_bytes) {
        if (const auto size = parse_byte_size(text)) return *size;
      }
      return Value(parse_count(parameter, text));
    case ParameterKind::real:
      return Value(within_bounds(parameter, parse_real(text)));
    case ParameterKind::shape:
      return parse_shape(parameter, std::string(text));
    case ParameterKind::choice:
      break;
  }
  if (parameter.choices.empty()) {
    if (text.empty() || text.find_first_of("/@") != absent) {
      throw BadInput("a value is not empty, and has no '/' or '@'");
    }
  } else if (std::count(parameter.choices.begin(), parameter.choices.end(), text) == 0) {
    throw BadInput(unknown_name("value", text, parameter.choices));
  }
  return Value(std::string(text));
}

}  // namespace

std::int64_t parse_integer(std::string_view text) {
  if (const auto plain = whole_text_as<std::int64_t>(text)) return *plain;
  if (const auto power = parse_power(text)) return *power;
  const auto real = whole_text_as<long double>(text);
  if (!real || std::trunc(*real) != *real || std::isinf(*real)) {
    throw BadInput(fmt::format("'{}' is not a whole number, such as 2048, 2^11 or 1e8", text));
  }
  if (std::abs(*real) >= 0x1p63L) fail_as_too_large(text);
  return static_cast<std::int64_t>(*real);
}

double parse_real(std::string_view text) {
  if (const auto power = parse_power(text)) return static_cast<double>(*power);
  const auto real = whole_text_as<double>(text);
  if (!real || !std::isfinite(*real)) {
    throw BadInput(fmt::format("'{}' is not a number, such as 0.5 or 1e-3", text));
  }
  return *real + 0.0;  // -0 and 0 must give one case name
}

std::vector<TypedValue> parse_values(const Parameter& parameter, std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == absent || parameter.kind == ParameterKind::choice) {
    return {parse_value(parameter, text)};
  }

  const std::int64_t first = parse_integer(text.substr(0, dots));
  const std::int64_t last = parse_integer(text.substr(dots + 2));
  if (first < 1 || first > last || !std::has_single_bit(static_cast<std::uint64_t>(first)) ||
      !std::has_single_bit(static_cast<std::uint64_t>(last))) {
    throw BadInput(fmt::format(
        "'{}' is not a range: a range doubles from one power of two up to another, as in 2^8..2^20",
        text));
  }
  std::vector<TypedValue> values;
  for (auto power = static_cast<std::uint64_t>(first); power <= static_cast<std::uint64_t>(last);
       power *= 2) {
    values.push_back(parse_value(parameter, std::to_string(power)));
  }
  return values;
}

Value count_that_fits(const Parameter& parameter, ByteSize size, std::uint64_t unit_bytes) {
  if (size.bytes < unit_bytes) {
    throw BadInput(fmt::format("{} would be 0: one takes {} bytes, more than the {} given",
                               parameter.name, unit_bytes, size.bytes));
  }
  return within_bounds(
      parameter, static_cast<std::int64_t>(size.bytes / std::max<std::uint64_t>(unit_bytes, 1)));
}

std::string value_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

}  // namespace gpugauge
