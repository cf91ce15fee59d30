#include "support/text.hpp"

#include <fmt/core.h>
#include <fmt/format.h>
#include <openssl/asn1.h>

#include <algorithm>
#include <cctype>
#include <cstdint>

namespace gpugauge {
namespace {

/// The bytes of the character that opens the text, or 0 if it is not UTF-8.
std::size_t character_bytes(std::string_view text) {
  unsigned long code = 0;
  const int length = UTF8_getc(reinterpret_cast<const unsigned char*>(text.data()),
                               static_cast<int>(std::min<std::size_t>(text.size(), 4)), &code);
  return length > 0 && code <= 0x10FFFF ? static_cast<std::size_t>(length) : 0;
}

}  // namespace

std::string printable(std::string_view text) {
  const auto byte_at = [text](std::size_t i) -> unsigned {
    return i < text.size() ? static_cast<unsigned char>(text[i]) : 0;
  };
  std::string safe;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const std::size_t length = character_bytes(text.substr(i));
    // Terminals also obey U+0080 to U+009F, which UTF-8 writes as C2 80 to C2 9F.
    if (byte_at(i) == 0xC2 && byte_at(i + 1) >= 0x80 && byte_at(i + 1) < 0xA0) {
      safe += fmt::format("\\u{:04x}", byte_at(++i));
    } else if (length == 0 || byte_at(i) < 0x20 || byte_at(i) == 0x7F) {
      safe += text[i] == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte_at(i));
    } else {
      safe += text.substr(i, length);
      i += length - 1;
    }
  }
  return safe;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    pieces.emplace_back(trimmed(text.substr(begin, end - begin)));
    begin = end + 1;
  }
  return pieces;
}

std::vector<std::string> comma_separated(const std::vector<std::string>& flags) {
  std::vector<std::string> values;
  for (const std::string& flag : flags) {
    for (std::string& value : split(flag, ',')) {
      if (value.empty() && flag.find(',') != std::string::npos) {
        throw BadInput(fmt::format(
            "'{}' has a stray comma: write one comma between values, with no space", flag));
      }
      values.push_back(std::move(value));
    }
  }
  return values;
}

bool contains(const std::vector<std::string>& texts, std::string_view text) {
  return std::find(texts.begin(), texts.end(), text) != texts.end();
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string short_hash(std::string_view text) {
  std::uint32_t hash = 0x811C9DC5;  // FNV-1a
  for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x01000193;
  return fmt::format("{:08x}", hash);
}

namespace {

/// Anything longer is no typing mistake, and would be slow to compare.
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
