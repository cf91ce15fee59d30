// Suite files. One that is accepted has an entry, and a value for each key that it sets.
#include "catalog/suite.hpp"

#include "target.hpp"

void gpugauge::fuzz::try_input(std::string_view bytes) {
  const auto entries = unless_refused([&] { return parse_suite(bytes, "suite"); });
  if (!entries) return;
  require(!entries->empty());
  for (const SuiteEntry& entry : *entries) {
    for (const auto& assignment : entry.set) require(!assignment.second.empty());
  }
}
