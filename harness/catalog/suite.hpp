#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpugauge {

/// Parameter names, each with its values as they were typed.
using Assignments = std::map<std::string, std::vector<std::string>>;

struct SuiteEntry {
  /// For messages: "nightly.json: entries[3]". Empty for a workload named on the command line.
  std::string origin{};
  std::string workload{};
  Assignments set{};
  /// An empty list allows all.
  std::vector<std::string> backends{};
  std::vector<std::string> impls{};
  bool timed = true;
  /// What its problems stand for.
  std::string title{};
};

inline constexpr std::string_view default_suite = "quick";

std::vector<std::string> built_in_suite_names();

/// `source` names the text in messages. Throws BadInput.
std::vector<SuiteEntry> parse_suite(std::string_view json, const std::string& source);

/// A built-in suite, or else a file.
std::vector<SuiteEntry> load_suite(const std::string& name_or_file);

/// The plug-ins that a suite file lists, whose paths start from the file's folder.
std::vector<std::string> plugins_of_suite(const std::string& name_or_file);

}  // namespace gpugauge
