#pragma once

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

}  // namespace stockham
