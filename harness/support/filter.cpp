#include "support/filter.hpp"

#include <fmt/core.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <memory>

#include "gpugauge/errors.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t longest_text_bytes = 4096;
/// Ample for a case's name, and over in milliseconds where backtracking would take years.
constexpr std::uint32_t most_matching_steps = 1'000'000;
/// Where Perl's syntax and ECMAScript's differ, these choose ECMAScript's.
constexpr std::uint32_t as_ecmascript =
    PCRE2_ALT_BSUX | PCRE2_ALLOW_EMPTY_CLASS | PCRE2_MATCH_UNSET_BACKREF | PCRE2_DOLLAR_ENDONLY;

PCRE2_SPTR short_text(const std::string& text, const char* what) {
  if (text.size() <= longest_text_bytes) return reinterpret_cast<PCRE2_SPTR>(text.c_str());
  throw BadInput(
      fmt::format("--filter: {} is over the limit of {} bytes", what, longest_text_bytes));
}

}  // namespace

NameFilter name_filter(const std::string& pattern) {
  int error = 0;
  PCRE2_SIZE error_offset = 0;
  const std::shared_ptr<pcre2_code> expression(
      pcre2_compile(short_text(pattern, "the expression"), pattern.size(), as_ecmascript, &error,
                    &error_offset, nullptr),
      pcre2_code_free);
  if (!expression) {
    throw BadInput(fmt::format(
        "--filter {}: not a regular expression, such as 'n=64,.*/(cufft|vkfft)'", pattern));
  }
  const std::shared_ptr<pcre2_match_context> limits(pcre2_match_context_create(nullptr),
                                                    pcre2_match_context_free);
  const std::shared_ptr<pcre2_match_data> match(pcre2_match_data_create(1, nullptr),
                                                pcre2_match_data_free);
  if (!limits || !match) throw std::bad_alloc();
  pcre2_set_match_limit(limits.get(), most_matching_steps);

  return [pattern, expression, limits, match](const std::string& name) {
    const int found = pcre2_match(expression.get(), short_text(name, "a case's name"), name.size(),
                                  0, 0, match.get(), limits.get());
    if (found >= 0 || found == PCRE2_ERROR_NOMATCH) return found >= 0;
    throw BadInput(fmt::format(
        "--filter {}: it takes too many steps to match; avoid a repeat of a repeat, as in (.*)*",
        pattern));
  };
}

}  // namespace gpugauge
