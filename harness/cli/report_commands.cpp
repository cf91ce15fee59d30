#include "cli/report_commands.hpp"

namespace gpugauge {

std::vector<Command> report_commands() { return {show_command()}; }

}  // namespace gpugauge
