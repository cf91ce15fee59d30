#include <fmt/chrono.h>

#include <algorithm>
#include <ctime>

#include "catalog/program.hpp"
#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/run_flags.hpp"
#include "present/tables.hpp"
#include "report/report_json.hpp"
#include "report/revision.hpp"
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
                .devices = devices_of(survey, cases)};
  header.label = header.devices.front().name;
  return header;
}

/// Returns whether all cases ran.
bool run_until_interrupted(const Catalog& catalog, DeviceFinder finder,
                           std::span<Checkout> checkouts, const RunOptions& options) {
  try {
    ProgressBar progress;
    run_cases(catalog, std::move(finder), checkouts, options, progress);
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
  for (const Result& result : report.results) {
    if (!result.message.starts_with(refusal)) continue;
    tell("gpugauge: " + result.message.substr(refusal.size()));
    return exit_unable;
  }
  bool any_passed = false;
  for (const Result& result : report.results) {
    if (is_failure(result.status)) return exit_finding;
    any_passed = any_passed || result.status == Status::pass;
  }
  if (any_passed) return exit_ok;
  tell("gpugauge: no case was verified: all were unsupported or skipped");
  return exit_unable;
}

void tell_where(const LiveReport& live, const std::string& title) {
  tell(title + ": " + live.file().string());
  if (live.older_file().empty()) return;
  tell("The report that was there is kept as " + live.older_file().string());
}

int run(const RunFlags& flags, const Tool& tool) {
  Settings settings = flags.settings();
  const auto meta = flags.meta_pairs();
  const RunOptions options = flags.options();
  ProcessOptions start = flags.process_options();
  const std::filesystem::path file = flags.report_file();
  Selection selection = flags.selection;
  add_selected_plugins(selection, start.plugins);
  if (settings.in_process && !this_program().is_python &&
      std::ranges::any_of(start.plugins, is_bench_file)) {
    restart_in_python({tool.command.begin() + 1, tool.command.end()});
  }
  auto processes = std::make_unique<Processes>(start);
  const Catalog catalog = processes->load_catalog(selection);
  for (const std::string& note : catalog.notes) tell("gpugauge: " + note);
  const SelectedProblems problems = select_problems(catalog, selection);
  for (const std::string& warning : problems.warnings) tell("gpugauge: warning: " + warning);
  DeviceFinder finder(catalog, start, selection.devices);
  const Survey survey = finder.survey();
  const std::vector<SelectedCase> cases =
      select_cases(catalog, survey, problems, selection, settings.shard);
  settings.plugins = catalog.plugin_files;
  settings.selection = selection_hash(problems, selection);

  Report header = header_for(tool, settings, survey, cases);
  header.revision = revision_of(".");
  header.meta = meta;
  processes->limit_to(catalog, cases, header.devices);
  std::vector<Checkout> checkouts;
  checkouts.reserve(2);
  checkouts.push_back(
      {cases, std::move(processes), LiveReport(file, std::move(header), cases.size())});
  LiveReport& live = checkouts.front().live;
  // With no file yet it starts afresh, so that a scheduler can requeue the same command.
  const bool is_resumed = flags.resume && std::filesystem::exists(file);
  if (is_resumed) {
    Report earlier = read_report(file);
    with_context(file.string(), [&] { resume_from(std::move(earlier), cases, live); });
  }
  if (flags.label) live.header().label = *flags.label;
  if (flags.against) checkouts.push_back(base_checkout(flags, catalog, survey, checkouts.front()));
  if (!start.artifact_folder.empty()) make_artifact_folder(start.artifact_folder);

  catch_interrupts(/*second_one_kills=*/settings.in_process);
  for (Checkout& checkout : checkouts) checkout.live.open(is_resumed);
  try {
    const bool is_complete = run_until_interrupted(catalog, std::move(finder), checkouts, options);
    for (Checkout& checkout : checkouts) checkout.live.close(is_complete);
  } catch (const BadInput&) {
    // If the disk has refused the results, the table is all that is left of the latest.
    print_table(live.take_report());
    throw;
  }
  Report report = live.take_report();
  // The file keeps the whole list, from which `check --require` explains an absence.
  report.unavailable = missed_by(catalog, survey, problems, selection);
  print_table(report);
  if (!report.complete && report.results.empty()) {
    tell("Interrupted before the first result.");
    return exit_interrupted;
  }
  tell_where(live, "Report");
  if (flags.against) {
    tell_where(checkouts.back().live, "The base's report");
    tell(fmt::format("To compare them: gpugauge diff {} {}", checkouts.back().live.file().string(),
                     file.string()));
  } else if (!report.complete) {
    tell("Interrupted. To finish it, repeat the command with --resume --out " + file.string());
  }
  return exit_status(report);
}

}  // namespace

std::vector<DeviceRecord> devices_of(const Survey& survey, const std::vector<SelectedCase>& cases) {
  std::vector<DeviceRecord> devices = survey.devices;
  std::erase_if(devices, [&cases](const DeviceRecord& device) {
    return std::ranges::find(cases, device.id, &Case::device) == cases.end();
  });
  return devices;
}

Command run_command(Tool tool) {
  return {"run",
          "Verify, time, print a table and write a report",
          {"gpugauge run", "gpugauge run softmax.py --set cols=256,1024",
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
