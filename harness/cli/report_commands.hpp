#pragma once

#include "cli/command.hpp"

namespace gpugauge {

Command show_command();

}  // namespace gpugauge
