#include "support/filter.hpp"

#include <fmt/core.h>

#include <regex>

#include "gpugauge/errors.hpp"

namespace gpugauge {
namespace {

/// std::regex recurses once a character, and a longer text could overflow the stack.
constexpr std::size_t longest_text_bytes = 4096;

void require_short(const std::string& text, const char* what) {
  if (text.size() <= longest_text_bytes) return;
  throw BadInput(
      fmt::format("--filter: {} is over the limit of {} bytes", what, longest_text_bytes));
}

}  // namespace

NameFilter name_filter(const std::string& pattern) {
  require_short(pattern, "the expression");
  try {
    return [expression = std::regex(pattern)](const std::string& name) {
      require_short(name, "a case's name");
      return std::regex_search(name, expression);
    };
  } catch (const std::regex_error&) {
    // The library's own text blames parentheses for a leading *.
    throw BadInput(fmt::format(
        "--filter {}: not a regular expression, such as 'n=64,.*/(cufft|vkfft)'", pattern));
  }
}

}  // namespace gpugauge
