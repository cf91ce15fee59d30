#pragma once

#include "cli/command.hpp"
#include "report/report.hpp"

/// Each is in the file of its name.
namespace gpugauge {

Command devices_command();
Command list_command();
/// `tool` goes into the report.
Command run_command(Tool tool);
Command fuzz_command(Tool tool);
Command show_command();
Command versus_command();
Command diff_command();
Command check_command();
Command history_command();
Command html_command();
Command merge_command();
Command outliers_command();

/// All of `main`.
int run_program(int argc, char** argv);

}  // namespace gpugauge
