#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/modules.hpp"
#include "catalog/suite.hpp"

namespace gpugauge {

/// A larger selection is refused before it is expanded.
inline constexpr std::size_t max_cases = 100'000;

/// The selection is valid, and holds no case.
class NothingToRun : public BadInput {
 public:
  explicit NothingToRun(const std::string& why) : BadInput("nothing to run: " + why) {}
};

/// What `run --fuzz` sets. A bench file's workload has it, unless it has one of that name itself.
Parameter fuzz_parameter();
bool takes_fuzz(const Workload& workload);

/// The selection flags, as they were typed.
struct Selection {
  std::vector<std::string> workloads;
  std::optional<std::string> suite;
  std::vector<std::string> sets;
  std::optional<std::string> input;
  std::vector<std::string> devices;
  std::vector<std::string> impls;
  std::optional<std::string> filter;

  bool operator==(const Selection&) const = default;
};

struct SelectedProblem {
  std::string workload;
  Params params;
  /// WORKLOAD/PARAMS: the start of its cases' names.
  std::string name;
  /// The entries that ask for it, as indices into `SelectedProblems::entries`.
  std::vector<std::size_t> entries;
};

struct SelectedProblems {
  std::vector<SuiteEntry> entries;
  std::vector<SelectedProblem> problems;
  /// For the user to read.
  std::vector<std::string> warnings{};
};

/// Adds the plug-ins that the suite lists, and the bench files among the workloads, to `plugins`.
void add_selected_plugins(Selection& selection, std::vector<std::string>& plugins);

/// Puts each bench file's workloads in its place among the selected ones.
void expand_bench_files(Selection& selection, const BenchFiles& bench_files);

/// Expands workloads, suite, `--set` and `--input` into distinct, valid problems. It needs no
/// device. Throws BadInput.
SelectedProblems select_problems(const Catalog& catalog, const Selection& selection);

std::string problem_name(const Workload& workload, const Params& params);

/// Throws BadInput when `count` is past `max_cases`.
void require_within_case_limit(std::size_t count);

/// The suite's entries, narrowed to the named workloads, with `--set` laid over their values.
std::vector<SuiteEntry> select_entries(const Catalog& catalog, const Selection& selection);

/// A warning for each `--set` that is valid, but can hardly be what was meant.
std::vector<std::string> doubts_about_sets(const Catalog& catalog,
                                           const std::vector<SuiteEntry>& entries,
                                           const std::vector<std::string>& sets);

/// The values that `--set` gives the parameters of one workload.
Assignments overrides_for(const Workload& workload, const std::vector<std::string>& sets);

}  // namespace gpugauge
