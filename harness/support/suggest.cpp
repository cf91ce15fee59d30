#include "support/suggest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

namespace gpugauge {
namespace {

/// Anything longer is no slip of the finger, and would be slow to compare.
constexpr std::size_t longest_name = 200;

bool same_letter(char a, char b) {
  return std::tolower(static_cast<unsigned char>(a)) == std::tolower(static_cast<unsigned char>(b));
}

/// Insertions, deletions, replacements and swaps of neighbours, without regard to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      if (i == 0 || j == 0) {
        cost[i][j] = i + j;
        continue;
      }
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1,
                             cost[i - 1][j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string unknown_name(std::string_view kind, std::string_view name,
                         std::vector<std::string> known) {
  std::sort(known.begin(), known.end());
  known.erase(std::unique(known.begin(), known.end()), known.end());
  name = name.substr(0, longest_name);
  std::string message = fmt::format("unknown {} '{}'", kind, name);
  if (known.empty()) return message;

  const std::string& nearest =
      *std::min_element(known.begin(), known.end(), [name](const auto& a, const auto& b) {
        return edit_distance(name, a) < edit_distance(name, b);
      });
  const bool is_near = edit_distance(name, nearest) <= (nearest.size() + 1) / 3;
  message += is_near ? fmt::format("; did you mean '{}'?", nearest) : ".";
  return fmt::format("{} Known: {}", message, fmt::join(known, ", "));
}

}  // namespace gpugauge
