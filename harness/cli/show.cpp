#include <fmt/core.h>
#include <unistd.h>

#include "cli/report_commands.hpp"
#include "present/result_table.hpp"
#include "report/report_json.hpp"

namespace gpugauge {

Command show_command() {
  return {"show", "Print a report", {"gpugauge show report.json"}, [](Flags& flags) -> Action {
            const auto file = std::make_shared<std::string>();
            flags.option("report", "REPORT", *file, "A report");
            flags.require("report");
            return [file] {
              fmt::print("{}", result_table(read_report(*file), wants_colour(STDOUT_FILENO)));
              return exit_ok;
            };
          }};
}

}  // namespace gpugauge
