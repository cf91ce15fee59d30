#include <fmt/core.h>

#include "cli/commands.hpp"
#include "cli/shared_flags.hpp"
#include "present/tables.hpp"
#include "report/load.hpp"

namespace gpugauge {
namespace {

struct Versus {
  std::string file;
  std::string impl;
  std::optional<std::string> filter;
  std::string threshold = "5%";
  std::string format = "table";

  void declare(Flags& flags) {
    flags.option("report", "REPORT", file, "A report; REPORT@DEVICE keeps one device");
    flags.option("impl", "IMPL", impl, "The implementation to hold against the others");
    flags.require("report");
    flags.require("impl");
    declare_filter(flags, filter);
    flags.option("--threshold", "PERCENT", threshold, "The least difference that counts");
    flags.choice("--format", {"table", "markdown"}, format, "How to print it");
  }

  [[nodiscard]] int run() const {
    const double least_difference = parse_percentage("--threshold", threshold);
    const Report report = load_report(file);
    const auto contests =
        hold_contests(report, impl, name_filter(filter.value_or("")), least_difference);
    const auto document = document_for(format);
    write_contests(*document, report, contests);
    fmt::print("{}", document->str());
    return exit_ok;
  }
};

}  // namespace

Command versus_command() {
  return {"versus",
          "Compare one implementation with its peers: where it wins, and where it loses",
          {"gpugauge versus sweep.json stockham",
           "gpugauge versus sweep.json@cuda:0 mine --filter cufft --format markdown"},
          declare_options<Versus>};
}

}  // namespace gpugauge
