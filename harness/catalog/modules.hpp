#pragma once

#include <string>
#include <vector>

#include "gpugauge/module.hpp"

namespace gpugauge {

struct Catalog {
  Registry registry;
  /// Built-in modules that were not built, or did not load.
  std::vector<Unavailable> unavailable;
};

/// Loads the built-in modules from beside the executable, then the plug-ins. A plug-in that does
/// not load is BadInput, since the user asked for it.
Catalog load_catalog(const std::vector<std::string>& plugins);

/// Throws BadInput, with the near name.
const Workload& find_workload(const Registry& registry, const std::string& name);

/// The `name` of each element.
template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& elements) {
  std::vector<std::string> names;
  names.reserve(elements.size());
  for (const Named& element : elements) names.push_back(element.name);
  return names;
}

}  // namespace gpugauge
