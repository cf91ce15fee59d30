#include "cli/selection_flags.hpp"

#include <fmt/format.h>

namespace gpugauge {

void declare_selection(Flags& flags, Selection& selection) {
  flags.option("workloads", "WORKLOAD", selection.workloads,
               "These workloads at their defaults, or these alone of a suite");
  flags.option("--suite", "NAME|FILE", selection.suite,
               fmt::format("{}, or a suite file; {} if no workload is named",
                           fmt::join(built_in_suite_names(), ", "), default_suite));
  flags.option("--set", "KEY=V1,V2", selection.sets,
               "Parameter values, which multiply: 2048, 2^11, 1e8, 2^8..2^20, 1080x1920, 512MiB");
  flags.option("--input", "FILE", selection.input, "Your own data in place of generated data");
  flags.option("--device", "D1,D2", selection.devices,
               "Device ids or backends; by default every GPU, and the CPU");
  flags.option("--impl", "A,B", selection.impls, "Only these implementations");
  declare_filter(flags, selection.filter);
}

void declare_filter(Flags& flags, std::optional<std::string>& filter) {
  flags.option("--filter", "REGEX", filter, "Only cases whose name has a match");
}

void declare_plugins(Flags& flags, std::vector<std::string>& plugins) {
  flags.option("--plugin", "FILE", plugins, "Load a module of your own");
}

}  // namespace gpugauge
