#include "cli/selected_run.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "catalog/program.hpp"
#include "report/revision.hpp"

namespace gpugauge {
namespace {

Report header_for(const Tool& tool, Settings settings, const Survey& survey,
                  const std::vector<SelectedCase>& cases) {
  if (std::none_of(cases.begin(), cases.end(),
                   [](const SelectedCase& each) { return each.timed; })) {
    settings.timing = false;
    settings.rounds = 1;
  }
  Report header{.started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
                .tool = tool,
                .settings = settings,
                .unavailable = survey.unavailable,
                .devices = devices_of(survey, cases)};
  header.label = header.devices.front().name;
  return header;
}

std::unique_ptr<Processes> processes_for(const RunFlags& flags, const Tool& tool,
                                         Selection& selection) {
  static_cast<void>(flags.meta_pairs());  // A mistake in them must not wait for the imports.
  ProcessOptions start = flags.process_options();
  add_selected_plugins(selection, start.plugins);
  if (start.settings.in_process && !this_program().is_python &&
      std::ranges::any_of(start.plugins, is_bench_file)) {
    restart_in_python({tool.command.begin() + 1, tool.command.end()});
  }
  return std::make_unique<Processes>(start);
}

SelectedProblems problems_for(const RunFlags& flags, const Catalog& catalog, Selection& selection) {
  for (const std::string& note : catalog.notes) tell("gpugauge: " + note);
  if (flags.fuzz) {
    for (const SuiteEntry& entry : select_entries(catalog, selection)) {
      if (takes_fuzz(find_workload(catalog, entry.workload))) continue;
      throw BadInput(
          fmt::format("--fuzz is for a bench file's workloads that have no parameter of that name, "
                      "and {} is not one",
                      entry.workload));
    }
    selection.sets.push_back("fuzz=" + *flags.fuzz);
  }
  SelectedProblems problems = select_problems(catalog, selection);
  for (const std::string& warning : problems.warnings) tell("gpugauge: warning: " + warning);
  return problems;
}

}  // namespace

SelectedRun::SelectedRun(const RunFlags& flags, const Tool& tool)
    : selection(flags.selection),
      processes(processes_for(flags, tool, selection)),
      catalog(processes->load_catalog(selection)),
      problems(problems_for(flags, catalog, selection)),
      finder(catalog, processes->options(), selection.devices),
      survey(finder.survey()),
      cases(select_cases(catalog, survey, problems, selection, flags.settings().shard)),
      header(header_for(tool, flags.settings(), survey, cases)) {
  header.settings.plugins = catalog.plugin_files;
  header.settings.selection = selection_hash(problems, selection);
  header.revision = revision_of(".");
  header.meta = flags.meta_pairs();
  processes->limit_to(catalog, cases, header.devices);
}

std::vector<DeviceRecord> devices_of(const Survey& survey, const std::vector<SelectedCase>& cases) {
  std::vector<DeviceRecord> devices = survey.devices;
  std::erase_if(devices, [&cases](const DeviceRecord& device) {
    return std::ranges::find(cases, device.id, &Case::device) == cases.end();
  });
  return devices;
}

void tell_where(const LiveReport& live, const std::string& title) {
  tell(title + ": " + live.file().string());
  if (live.older_file().empty()) return;
  tell("The report that was there is kept as " + live.older_file().string());
}

}  // namespace gpugauge
