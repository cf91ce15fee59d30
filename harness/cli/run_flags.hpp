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
  std::vector<std::string> meta;
  std::string timeout_s = "120";
  std::optional<std::string> artifacts;
  bool resume = false;
  std::optional<std::string> tuned_from;
  std::optional<std::string> fuzz;
  std::optional<std::string> soak;
  std::optional<std::string> against;
  std::optional<std::string> base_out;
  std::optional<std::string> base_python;
  std::optional<std::string> threshold;
  std::optional<std::string> max_rounds;
  /// By the key of each of `all_settings`: the values that were typed, and the flags without one.
  std::map<std::string, std::optional<std::string>> values;
  std::map<std::string, bool> switches;

  /// Those that `fuzz` has too, and all of them.
  void declare_shared(Flags& flags);
  void declare(Flags& flags);

  [[nodiscard]] Settings settings() const;
  [[nodiscard]] std::map<std::string, std::string> meta_pairs() const;
  [[nodiscard]] RunOptions options() const;
  [[nodiscard]] ProcessOptions process_options() const;
  /// Where the report goes, once that is known to be writable.
  [[nodiscard]] std::filesystem::path report_file() const;
};

/// Checks the flags that go with `--against`, and sets up the environment that both sides get.
void prepare_against(const RunFlags& flags, RunOptions& options);

/// The base's side of a run, which becomes the partner of `own`. `flags` are as they were typed.
Checkout base_checkout(const RunFlags& flags, const Catalog& catalog, const Survey& survey,
                       Checkout& own);

/// Without the devices that none of the cases uses.
std::vector<DeviceRecord> devices_of(const Survey& survey, const std::vector<SelectedCase>& cases);

/// {host} becomes the node's name. Throws unless the file can be written, and is not an input.
std::filesystem::path output_file(const RunFlags& flags, const std::string& flag,
                                  const std::string& typed);

}  // namespace gpugauge
