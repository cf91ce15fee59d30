#include "cli/command.hpp"

namespace gpugauge {

std::vector<Command> report_commands() { return {}; }

}  // namespace gpugauge
