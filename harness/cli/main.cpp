#include "cli/command.hpp"

int main(int argc, char** argv) {
  return gpugauge::run_command_line(gpugauge::report_commands(), "gpugauge", argc, argv);
}
