#pragma once

#include <optional>
#include <string>

#include "catalog/problems.hpp"
#include "cli/command.hpp"
#include "supervise/supervisor.hpp"

namespace gpugauge {

/// The flags of `run`, as they were typed. Each function that reads them throws BadInput.
struct RunFlags {
  Selection selection;
  std::vector<std::string> plugins;
  std::optional<std::string> out;
  std::optional<std::string> label;
  std::string timeout_s = "120";
  std::optional<std::string> artifacts;
  bool resume = false;
  /// By the key of each of `all_settings`: the values that were typed, and the flags without one.
  std::map<std::string, std::optional<std::string>> values;
  std::map<std::string, bool> switches;

  void declare(Flags& flags);

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] RunOptions options() const;
  /// Where the report goes, once that is known to be writable.
  [[nodiscard]] std::filesystem::path report_file() const;
};

}  // namespace gpugauge
