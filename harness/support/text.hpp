#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "gpugauge/errors.hpp"

namespace gpugauge {

/// Text that is safe on one line of a terminal: control characters, and bytes that are not UTF-8,
/// become escapes such as `\x1b`.
std::string printable(std::string_view text);

/// Without the blanks at each end.
std::string_view trimmed(std::string_view text);

/// The pieces between separators, each trimmed. Empty pieces are kept.
std::vector<std::string> split(std::string_view text, char separator);

/// The values, between commas, of a flag that may be repeated. A stray comma is BadInput.
std::vector<std::string> comma_separated(const std::vector<std::string>& flags);

bool contains(const std::vector<std::string>& texts, std::string_view text);

/// "1 case", "2 cases"
std::string counted(std::size_t count, std::string_view noun);

/// Eight hex digits that tell texts apart, the same on every machine. Not for security.
std::string short_hash(std::string_view text);

/// "unknown workload 'ftt'; did you mean 'fft'? Known: fft, julia"
std::string unknown_name(std::string_view kind, std::string_view name,
                         std::vector<std::string> known);

/// Runs `action`, and puts "`context`: " before the message of any BadInput that it throws.
template <class Action>
auto with_context(const std::string& context, const Action& action) {
  try {
    return action();
  } catch (const BadInput& error) {
    if (context.empty()) throw;
    throw BadInput(context + ": " + error.what());
  }
}

}  // namespace gpugauge
