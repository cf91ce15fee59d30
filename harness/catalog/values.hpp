#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gpugauge/params.hpp"

/// The values that `--set` and suite files take. Every function throws BadInput with the cause.
namespace gpugauge {

/// "512MiB", which becomes a count once the other parameters are known.
struct ByteSize {
  std::uint64_t bytes = 0;
  bool operator==(const ByteSize&) const = default;
};

using TypedValue = std::variant<Value, ByteSize>;

/// "2048", "2^11", "2^11+1" or "1e8".
std::int64_t parse_integer(std::string_view text);

/// A finite number.
double parse_real(std::string_view text);

/// One value for `parameter`, or each power of two in a range such as "2^8..2^20".
std::vector<TypedValue> parse_values(const Parameter& parameter, std::string_view text);

/// The count of `unit_bytes` that fit in `size`, held to the parameter's bounds.
Value count_that_fits(const Parameter& parameter, ByteSize size, std::uint64_t unit_bytes);

/// The value as a case name has it.
std::string value_text(const Value& value);

}  // namespace gpugauge
