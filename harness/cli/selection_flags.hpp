#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/problems.hpp"
#include "cli/command.hpp"

namespace gpugauge {

void declare_selection(Flags& flags, Selection& selection);
void declare_filter(Flags& flags, std::optional<std::string>& filter);
void declare_plugins(Flags& flags, std::vector<std::string>& plugins);

}  // namespace gpugauge
