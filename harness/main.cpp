#include "cli/commands.hpp"

int main(int argc, char** argv) { return gpugauge::run_program(argc, argv); }
