#include "support/filter.hpp"

#include <fmt/core.h>

#include <regex>

#include "gpugauge/errors.hpp"

namespace gpugauge {
namespace {

/// std::regex recurses once a character, and a longer text could overflow the stack.
constexpr std::size_t longest_text_bytes = 4096;
/// Ample for the longest name, and over within a second where backtracking would take years.
constexpr std::size_t most_matching_steps = 30'000'000;

struct TooManySteps : std::exception {};

/// std::regex has no limit of its own, but at every step it asks whether the text has ended.
struct CountingIterator {
  using iterator_category = std::bidirectional_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = const char&;

  const char* place = nullptr;
  std::size_t* steps = nullptr;

  reference operator*() const { return *place; }
  CountingIterator& operator++() { return *this = {place + 1, steps}; }
  CountingIterator& operator--() { return *this = {place - 1, steps}; }
  bool operator==(const CountingIterator& other) const {
    if (steps != nullptr && ++*steps > most_matching_steps) throw TooManySteps();
    return place == other.place;
  }
};

void require_short(const std::string& text, const char* what) {
  if (text.size() <= longest_text_bytes) return;
  throw BadInput(
      fmt::format("--filter: {} is over the limit of {} bytes", what, longest_text_bytes));
}

std::regex compile(const std::string& pattern) {
  require_short(pattern, "the expression");
  try {
    return std::regex(pattern);
  } catch (const std::regex_error&) {
    // The library's own text blames parentheses for a leading *.
    throw BadInput(fmt::format(
        "--filter {}: not a regular expression, such as 'n=64,.*/(cufft|vkfft)'", pattern));
  }
}

}  // namespace

NameFilter name_filter(const std::string& pattern) {
  return [pattern, expression = compile(pattern)](const std::string& name) {
    require_short(name, "a case's name");
    std::size_t steps = 0;
    try {
      return std::regex_search(CountingIterator{name.data(), &steps},
                               CountingIterator{name.data() + name.size(), &steps}, expression);
    } catch (const TooManySteps&) {
      throw BadInput(fmt::format(
          "--filter {}: it takes too many steps to match; avoid a repeat of a repeat, as in (.*)*",
          pattern));
    }
  };
}

}  // namespace gpugauge
