#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "present/history_output.hpp"

namespace gpugauge {
namespace {

struct HistoryFlags {
  std::vector<std::string> files;
  std::optional<std::string> filter;
  std::string threshold = "5%";
  std::string format = "table";

  void declare(Flags& flags) {
    flags.option("reports", "REPORT", files, "Reports, or folders of them, in any order");
    flags.require("reports");
    declare_filter(flags, filter);
    flags.option("--threshold", "PERCENT", threshold, "The least change that counts");
    flags.choice("--format", {"table", "markdown", "json"}, format, "How to print it");
  }

  [[nodiscard]] int run() const {
    const History history = read_history(files, filter, parse_percentage("--threshold", threshold));
    if (format == "json") {
      fmt::print("{}", history_json(history));
    } else {
      const auto document = document_for(format);
      write_history(*document, history);
      fmt::print("{}", document->str());
    }
    return exit_ok;
  }
};

}  // namespace

Command history_command() {
  return {"history",
          "Find steps and slow drift, in time and in error, over many commits",
          {"gpugauge history reports/",
           "gpugauge history reports/ --filter ^softmax --threshold 2% --format markdown"},
          declare_options<HistoryFlags>};
}

}  // namespace gpugauge
