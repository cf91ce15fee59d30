#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/progress_bar.hpp"
#include "cli/selected_run.hpp"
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

int run(const RunFlags& flags, const Tool& tool) {
  const RunOptions options = flags.options();
  const std::filesystem::path file = flags.report_file();
  SelectedRun selected(flags, tool);
  auto& [selection, processes, catalog, problems, finder, survey, cases, header] = selected;
  const ProcessOptions start = processes->options();
  std::vector<Checkout> checkouts;
  checkouts.reserve(2);
  checkouts.push_back(
      {cases, std::move(processes), LiveReport(file, std::move(header), cases.size())});
  LiveReport& live = checkouts.front().live;
  // With no file yet it starts afresh, so that a scheduler can requeue the same command.
  const bool is_resumed = flags.resume && std::filesystem::exists(file);
  if (is_resumed) {
    Report earlier = read_report(file);
    with_context(file.string(), [&] { resume_from(std::move(earlier), selected.cases, live); });
  }
  if (flags.label) live.header().label = *flags.label;
  if (flags.against) checkouts.push_back(base_checkout(flags, catalog, survey, checkouts.front()));
  if (!start.artifact_folder.empty()) make_artifact_folder(start.artifact_folder);

  catch_interrupts(/*second_one_kills=*/start.settings.in_process);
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
