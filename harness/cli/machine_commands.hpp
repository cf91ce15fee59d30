#pragma once

#include <string>
#include <vector>

#include "catalog/problems.hpp"
#include "cli/command.hpp"
#include "report/report.hpp"

/// The commands that load modules.
namespace gpugauge {

Command devices_command();
Command list_command();
/// `tool` goes into the report.
Command run_command(Tool tool);

void declare_selection(Flags& flags, Selection& selection);
void declare_plugins(Flags& flags, std::vector<std::string>& plugins);

}  // namespace gpugauge
