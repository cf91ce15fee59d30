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
  std::string rounds = "3";
  std::string cache = "cold";
  std::string seed = "1";
  std::string timeout_s = "120";
  std::optional<std::string> artifacts;
  std::optional<std::string> shard;
  bool no_timing = false;
  bool resume = false;
  bool in_process = false;
  bool no_guard_zones = false;

  void declare(Flags& flags);

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] RunOptions options() const;
  /// Where the report goes, once that is known to be writable.
  [[nodiscard]] std::filesystem::path report_file() const;
};

}  // namespace gpugauge
