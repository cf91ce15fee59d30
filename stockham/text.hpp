#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <locale>
#include <sstream>
#include <string>

namespace stockham {

/// The parts one after the other, whatever the program's locale.
template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

/// Exact, in the precision of a kernel.
inline std::string real_literal(long double value, bool in_f64) {
  const double rounded = in_f64 ? static_cast<double>(value) : static_cast<float>(value);
  std::array<char, 32> digits{};
  char* const end =
      std::to_chars(digits.begin(), digits.end(), std::abs(rounded), std::chars_format::hex).ptr;
  return text_of(std::signbit(rounded) ? "-0x" : "0x", std::string(digits.data(), end),
                 in_f64 ? "" : "f");
}

/// Kernel code, which a compiler's messages then place at that line of that file.
inline std::string code_at(std::string_view file, int line, std::string_view code) {
  return text_of("#line ", line, " \"", file, "\"\n", code, "#line 1 \"generated\"\n");
}

}  // namespace stockham
