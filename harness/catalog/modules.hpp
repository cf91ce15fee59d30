#pragma once

#include <string>
#include <vector>

#include "report/report.hpp"

namespace gpugauge {

struct Catalog {
  Registry registry;
  /// Built-in modules that were not built, or did not load.
  std::vector<Unavailable> unavailable;
  /// Those of them that were built, and may have held a workload.
  std::vector<Unavailable> broken;
  /// The implementations of the backends among them.
  std::vector<std::string> absent_implementations;
  /// What those backends would run of a bench file.
  std::map<std::string, std::vector<std::string>> absent_backends_run;
  /// The workloads of each part of a backend among them. Empty stands for any.
  std::map<std::string, std::vector<std::string>> workloads_of_absent_part;
  /// The user's code that was loaded.
  std::vector<PluginFile> plugin_files;
  /// For the user to read.
  std::vector<std::string> notes;
  /// How many implementations, at the end of the registry, are the plug-ins'.
  std::size_t plugin_implementations = 0;
};

/// What a bench file declares.
struct BenchFile {
  /// The files that it is made of, and the workloads that it declares or joins.
  std::vector<PluginFile> files{};
  std::vector<std::string> workloads{};
  /// `catalog` has all modules, and `plugins` what the other plug-ins have added.
  std::function<void(const Catalog& catalog, Registry& plugins)> add{};
};

using BenchFiles = std::map<std::string, BenchFile>;

/// Leaves out the libraries of other backends and workloads, which are slow to load and would take
/// the place of a bench file's own. An empty list stands for all.
struct Needs {
  std::vector<std::string> backends{};
  std::vector<std::string> workloads{};
};

/// Loads the built-in modules and then the plug-ins, of which `bench_files` has those in Python. A
/// plug-in that does not load is BadInput, since the user asked for it.
Catalog load_catalog(const std::vector<std::string>& plugins, const BenchFiles& bench_files = {},
                     const Needs& needs = {});

/// Throws BadInput, with the near name and the modules that might have had it.
const Workload& find_workload(const Catalog& catalog, const std::string& name);

/// Throws if its module no longer loads.
const Implementation& find_implementation(const Catalog& catalog, const Case& each);

bool is_from_plugin(const Catalog& catalog, const Implementation& implementation);

/// Throws Unsupported for a value that the implementation would not know what to do with.
void require_honoured(const Workload& workload, const Implementation& implementation,
                      const Params& params);

/// What is unavailable, why, and the fix, on one line.
std::string explain(const Unavailable& missing);

/// The `name` of each element.
template <class Named>
std::vector<std::string> names_of(const std::vector<Named>& elements) {
  std::vector<std::string> names;
  names.reserve(elements.size());
  for (const Named& element : elements) names.push_back(element.name);
  return names;
}

}  // namespace gpugauge
