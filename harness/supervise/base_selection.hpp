#pragma once

#include "catalog/cases.hpp"
#include "supervise/runner.hpp"

namespace gpugauge {

/// What the command line selects in the folder of `run --against`.
struct BaseSelection {
  std::vector<SelectedCase> cases{};
  std::vector<PluginFile> plugin_files{};
};

/// Leaves out of both the files that the folder lacks, and adds the plug-ins that its suite lists.
/// Returns whether anything is left to run.
bool narrow_to_folder(const std::string& folder, Selection& selection,
                      std::vector<std::string>& plugins);

/// Asks one of the base's workers. Workloads and implementations that it lacks are left out,
/// and those that the change may have renamed are added. Throws WorkerFailure if the base does not
/// load.
BaseSelection select_in_base(Runner& runner, const Selection& selection, const Survey& survey,
                             const std::optional<Shard>& shard, const Catalog& own_catalog,
                             const std::vector<SelectedCase>& own_cases);

/// The worker's side of it.
bool is_base_selection(std::string_view request);
std::string answer_base_selection(const Catalog& catalog, const BenchFiles& bench_files,
                                  std::string_view text);

}  // namespace gpugauge
