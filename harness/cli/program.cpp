#include <fmt/format.h>

#include "catalog/modules.hpp"
#include "cli/commands.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {

/// cmake/BuildInfo.cmake writes these.
namespace build_info {
const char* version();
const char* commit();
const char* compiler();
}  // namespace build_info

int run_program(int argc, char** argv) {
  if (argc > 1 && argv[1] == child_command) serve_as_child({argv + 1, argv + argc});

  Tool tool{.version = build_info::version(),
            .commit = build_info::commit(),
            .compiler = build_info::compiler(),
            .command = {argv, argv + argc}};
  tool.command.at(0) = "gpugauge";
  const std::vector<Command> commands{devices_command(),  list_command(),  run_command(tool),
                                      fuzz_command(tool), show_command(),  versus_command(),
                                      diff_command(),     check_command(), history_command(),
                                      html_command(),     merge_command(), outliers_command()};

  const auto version = [&tool] {
    return fmt::format("gpugauge {} (commit {}, {})\nbackends: {}", tool.version, tool.commit,
                       tool.compiler,
                       fmt::join(names_of(load_catalog({}).registry.backends), ", "));
  };
  return run_command_line(commands, version, argc, argv);
}

}  // namespace gpugauge
