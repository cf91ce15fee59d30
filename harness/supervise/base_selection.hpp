#pragma once

#include "catalog/cases.hpp"
#include "supervise/runner.hpp"

namespace gpugauge {

class JsonNode;

/// What the command line selects in the folder of `run --against`.
struct BaseSelection {
  std::vector<SelectedCase> cases{};
  std::vector<std::string> plugins{};
  std::vector<PluginFile> plugin_files{};
};

/// Asks a worker that has started in that folder, with no plug-in. Files, workloads and
/// implementations that the folder lacks are left out. Throws WorkerFailure if nothing is left.
BaseSelection select_in_base(Runner& runner, const Selection& selection,
                             const std::vector<std::string>& plugins, const Survey& survey,
                             const std::optional<Shard>& shard);

/// The worker's side of it.
std::string answer_base_selection(const JsonNode& request);

}  // namespace gpugauge
