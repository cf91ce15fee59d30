// --set flags, one a line. The name of a problem that they select must select the same problem.
#include "catalog/problems.hpp"
#include "fft/workload.hpp"
#include "support/text.hpp"
#include "target.hpp"

namespace gpugauge::fuzz {
namespace {

std::vector<SelectedProblem> problems_of(std::vector<std::string> sets) {
  Workload workload = fft::workload();
  workload.parameters.push_back(
      {.name = "real", .kind = ParameterKind::real, .default_value = 0.5, .minimum = -1e300});
  Catalog catalog;
  catalog.registry.add(workload);
  Selection selection;
  selection.workloads = {workload.name};
  selection.sets = std::move(sets);
  return select_problems(catalog, selection).problems;
}

}  // namespace

void try_input(std::string_view bytes) {
  const auto problems = unless_refused([&] { return problems_of(split(bytes, '\n')); });
  if (!problems) return;
  const std::string& name = problems->back().name;
  require(problems_of(split(name.substr(name.find('/') + 1), ',')).at(0).name == name);
}

}  // namespace gpugauge::fuzz
