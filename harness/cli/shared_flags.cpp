#include "cli/shared_flags.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "catalog/values.hpp"
#include "cli/shared_flags.hpp"
#include "support/text.hpp"

namespace gpugauge {

std::uint64_t parse_count(const std::string& flag, const std::string& text, std::int64_t least,
                          std::int64_t most) {
  const std::int64_t value = with_context(flag, [&] { return parse_integer(text); });
  if (value < least || value > most) {
    throw BadInput(fmt::format("{}: {} is not between {} and {}", flag, value, least, most));
  }
  return static_cast<std::uint64_t>(value);
}

double parse_number(const std::string& flag, const std::string& text, double least,
                    const std::string& unit) {
  const std::string_view typed = trimmed(text);
  double value = 0;
  const auto [end, error] = std::from_chars(typed.begin(), typed.end(), value);
  if (error != std::errc() || trimmed({end, typed.end()}) != unit || !std::isfinite(value) ||
      value < least) {
    throw BadInput(fmt::format("{}: expected a number from {}{}, such as {}; found '{}'", flag,
                               least, unit.empty() ? "" : " followed by " + unit,
                               unit.empty() ? "1.25" : "2.5" + unit, text));
  }
  return value;
}

double parse_percentage(const std::string& flag, const std::string& text) {
  return parse_number(flag, text, 0, "%") / 100;
}

void declare_selection(Flags& flags, Selection& selection) {
  flags.option("workloads", "WORKLOAD", selection.workloads,
               "Workloads, or bench files (.py) that declare them: at their defaults, or these "
               "alone of a suite");
  flags.option("--suite", "NAME|FILE", selection.suite,
               fmt::format("{}, or a suite file; {} if no workload is named",
                           fmt::join(built_in_suite_names(), ", "), default_suite));
  flags.option("--set", "KEY=V1,V2", selection.sets,
               "Parameter values, which multiply: 2048, 2^11, 1e8, 2^8..2^20, 1080x1920, 512MiB");
  flags.option("--input", "FILE", selection.input, "Your own data in place of generated data");
  flags.option("--device", "D1,D2", selection.devices,
               "Device ids, backends, or gpu for every GPU; by default every GPU, and the CPU");
  flags.option("--impl", "A,B", selection.impls, "Only these implementations");
  declare_filter(flags, selection.filter);
}

void declare_filter(Flags& flags, std::optional<std::string>& filter) {
  flags.option("--filter", "REGEX", filter, "Only cases whose name has a match");
}

void declare_plugins(Flags& flags, std::vector<std::string>& plugins) {
  flags.option("--plugin", "FILE", plugins, "Load a bench file (.py) or a C++ module of your own");
}

}  // namespace gpugauge
