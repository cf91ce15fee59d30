#include "support/dates.hpp"

#include <cstring>

namespace gpugauge {

std::optional<std::time_t> parse_instant(const std::string& text) {
  std::tm fields{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:%S", &fields);
  if (rest != nullptr && *rest == '.') rest += 1 + std::strspn(rest + 1, "0123456789");
  if (rest != nullptr) rest = strptime(rest, "%z", &fields);
  if (rest != text.c_str() + text.size()) return std::nullopt;
  const std::tm written = fields;
  const std::time_t local = timegm(&fields);
  // timegm makes a day in March of February 30.
  if (fields.tm_mon != written.tm_mon) return std::nullopt;
  return local - written.tm_gmtoff;
}

}  // namespace gpugauge
