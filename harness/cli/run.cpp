#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/run_flags.hpp"
#include "present/tables.hpp"
#include "report/report_json.hpp"
#include "supervise/interrupt.hpp"
#include "supervise/live_report.hpp"
#include "supervise/supervisor.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

void make_artifact_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw BadInput(fmt::format("--artifacts {}: {}", folder.string(), error.message()));
  require_writable(folder / "artifact");
}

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
                .devices = survey.devices};
  std::erase_if(header.devices, [&cases](const DeviceRecord& device) {
    return std::none_of(cases.begin(), cases.end(),
                        [&device](const SelectedCase& each) { return each.device == device.id; });
  });
  header.label = header.devices.front().name;
  return header;
}

/// Returns whether all cases ran.
bool run_until_interrupted(const Catalog& catalog, const std::vector<SelectedCase>& cases,
                           const RunOptions& options, LiveReport& live) {
  try {
    ProgressBar progress;
    run_cases(catalog, cases, options, live, progress);
    return true;
  } catch (const Interrupted&) {
    return false;
  }
}

void print_table(const Report& report) {
  const auto document = terminal_document();
  write_results(*document, report);
  fmt::print("{}", document->str());
  std::fflush(stdout);
}

int exit_status(const Report& report) {
  if (!report.complete) return exit_interrupted;
  bool any_passed = false;
  for (const Result& result : report.results) {
    if (is_failure(result.status)) return exit_finding;
    any_passed = any_passed || result.status == Status::pass;
  }
  if (any_passed) return exit_ok;
  tell("gpugauge: no case was verified: all were unsupported or skipped");
  return exit_unable;
}

int run(const RunFlags& flags, const Tool& tool) {
  Settings settings = flags.settings();
  RunOptions options = flags.options();
  const std::filesystem::path file = flags.report_file();
  const Catalog catalog = load_catalog(flags.plugins);
  const SelectedProblems problems = select_problems(catalog, flags.selection);
  const Survey survey =
      survey_machine(catalog, options.measure, flags.selection.devices, settings.in_process);
  const std::vector<SelectedCase> cases =
      select_cases(catalog, survey, problems, flags.selection, settings.shard);
  settings.plugins = catalog.plugin_files;
  settings.selection = selection_hash(problems, flags.selection);

  LiveReport live(file, header_for(tool, settings, survey, cases), cases.size());
  if (flags.resume) {
    Report earlier = read_report(file);
    with_context(file.string(), [&] { resume_from(std::move(earlier), cases, live); });
  }
  for (const DeviceRecord& device : live.header().devices) {
    options.measure.backends.push_back(device.backend);
  }
  if (flags.label) live.header().label = *flags.label;
  if (!options.measure.artifact_folder.empty())
    make_artifact_folder(options.measure.artifact_folder);

  catch_interrupts(/*second_one_kills=*/settings.in_process);
  live.open(/*keep_older_file=*/!flags.resume);
  try {
    live.close(run_until_interrupted(catalog, cases, options, live));
  } catch (const BadInput&) {
    // The disk has refused the results, so the table is all that is left of the latest.
    print_table(live.take_report());
    throw;
  }
  const Report report = live.take_report();
  print_table(report);
  tell("Report: " + file.string());
  if (!report.complete) {
    tell("Interrupted. To finish it, repeat the command with --resume --out " + file.string());
  }
  return exit_status(report);
}

}  // namespace

Command run_command(Tool tool) {
  return {"run",
          "Verify, time, print a table and write a report",
          {"gpugauge run",
           "gpugauge run fft --set n=2^8..2^14 --set batch=8MiB --impl stockham --out sweep.json",
           "gpugauge run fft --input signal.npy --artifacts out",
           "gpugauge run --suite accuracy --device opencl"},
          [tool = std::move(tool)](Flags& flags) -> Action {
            const auto run_flags = std::make_shared<RunFlags>();
            run_flags->declare(flags);
            return [run_flags, tool] { return run(*run_flags, tool); };
          }};
}

}  // namespace gpugauge
