#include "supervise/processes.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "benchfile/offer.hpp"
#include "catalog/program.hpp"
#include "gpugauge/host.hpp"
#include "supervise/interrupt.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

/// A bench file may compile an extension when it is first run.
constexpr double no_deadline_s = std::numeric_limits<double>::infinity();

/// A profiler's module lists this as its workload, so that only such runs load it.
constexpr const char* explaining = "--explain";

bool has_bench_files(const ProcessOptions& options) {
  return std::ranges::any_of(options.plugins, is_bench_file);
}

void add_once(std::vector<std::string>& names, const std::string& name) {
  if (!contains(names, name)) names.push_back(name);
}

/// For debuggers and profilers. It has no deadline, and survives no crash.
Worker worker_in_process(const Catalog& catalog, const ProcessOptions& options) {
  const auto measurer =
      std::make_shared<Measurer>(catalog, options.settings, judge_in_process(catalog, options));
  return [measurer](const std::string& request, const Patience& /*patience*/) {
    throw_if_interrupted();
    try {
      return answer(*measurer, request, {});
    } catch (const std::exception& error) {
      throw WorkerFailure(Status::error, error.what());
    }
  };
}

}  // namespace

std::unique_ptr<ChildProcess> Processes::spawn(const std::string& name) const {
  std::vector<std::string> command =
      has_bench_files(options_) ? python_command() : this_program().command;
  if (has_bench_files(options_) && !options_.python.empty()) command.front() = options_.python;
  std::ranges::move(child_arguments(options_), std::back_inserter(command));
  try {
    return std::make_unique<ChildProcess>(name, command, options_.folder, options_.environment);
  } catch (const std::system_error& error) {
    if (!has_bench_files(options_)) throw;
    throw BadInput(why_python_failed(command.front(), error.code().value()));
  }
}

std::unique_ptr<ChildProcess> Processes::start(Duty duty, const Patience& patience) {
  const std::string name = duty == Duty::judge ? "judge" : "worker";
  std::unique_ptr<ChildProcess> child;
  if (has_bench_files(options_)) {
    // One that fails is not kept.
    std::unique_ptr<ChildProcess> server = std::move(fork_server_);
    if (!server) {
      server = spawn("Python process");
      server->ask(start_request(Duty::fork_server, brief_), patience);
    }
    child = std::make_unique<ChildProcess>(name, *server, patience);
    fork_server_ = std::move(server);
  } else {
    child = spawn(name);
  }
  child->ask(start_request(duty, brief_), patience);
  return child;
}

std::string Processes::ask_judge(const std::string& request, const Patience& patience) {
  std::unique_ptr<ChildProcess> judge = judge_ ? std::move(judge_) : start(Duty::judge, patience);
  std::string reply = judge->ask(request, patience);
  // Its libraries' threads would spin on, and a bench file's would run on, beside the timed calls.
  judge->pause();
  judge_ = std::move(judge);
  return reply;
}

Catalog Processes::load_catalog(Selection& selection) {
  BenchFiles bench_files;
  for (const std::string& file : options_.plugins) {
    if (!is_bench_file(file)) continue;
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) {
      throw BadInput(fmt::format("there is no bench file {}", file));
    }
  }
  for (std::size_t i = 0; i < options_.plugins.size(); ++i) {
    const std::string& file = options_.plugins[i];
    if (!is_bench_file(file)) continue;
    try {
      bench_files[file] = bench_file_from(
          options_.settings.in_process
              ? python::run_bench_file(file)
              : ask_judge(offer_request(i), {.timeout_s = no_deadline_s, .echoes = true}));
    } catch (const WorkerFailure& failure) {
      throw BadInput(failure.status == Status::error
                         ? failure.what()
                         : fmt::format("cannot load {}: {}", file, failure.what()));
    }
  }
  expand_bench_files(selection, bench_files);
  Needs needs{.workloads = selection.workloads};
  if (options_.settings.explain && !needs.workloads.empty()) {
    needs.workloads.emplace_back(explaining);
  }
  if (options_.settings.in_process && !bench_files.empty()) python::import_libraries({});
  return gpugauge::load_catalog(options_.plugins, bench_files,
                                bench_files.empty() ? Needs{} : needs);
}

void Processes::limit_to(const Catalog& catalog, std::span<const SelectedCase> cases,
                         const std::vector<DeviceRecord>& devices) {
  for (const Case& each : cases) add_once(brief_.needs.workloads, each.workload);
  if (options_.settings.explain && !cases.empty()) brief_.needs.workloads.emplace_back(explaining);
  for (const DeviceRecord& device : devices) {
    add_once(brief_.needs.backends, device.backend);
    // A reference or a bench file may open the card, and so shut out any other process.
    if (device.is_exclusive && has_bench_files(options_)) brief_.is_own_judge = true;
  }
  if (brief_.is_own_judge) judge_.reset();
  for (const Backend& backend : catalog.registry.backends) {
    if (!contains(brief_.needs.backends, backend.name)) continue;
    for (const std::string& library : backend.runs) add_once(brief_.libraries, library);
  }
}

/// The worker's questions go to the judge, whose time is not the case's.
std::string Processes::relay(ChildProcess& worker, const std::string& request, Patience patience) {
  const Patience for_judge{harness_timeout_s(patience.timeout_s), patience.while_waiting};
  for (std::string next = request;;) {
    const Stopwatch stopwatch;
    std::string reply = worker.ask(next, patience);
    if (!is_for_judge(reply)) return reply;
    patience.spent_s += stopwatch.elapsed_s();
    next = ask_judge(reply, for_judge);
  }
}

Worker Processes::start_worker(const Catalog& catalog) {
  if (options_.settings.in_process) return worker_in_process(catalog, options_);
  const auto child = std::make_shared<std::unique_ptr<ChildProcess>>();
  return [this, child](const std::string& request, const Patience& patience) {
    if (!*child) *child = start(Duty::worker, patience);
    return relay(**child, request, patience);
  };
}

bool Processes::judge_has_open(const std::string& card) {
  if (!judge_ || card.empty()) return false;
  JudgeClient judge(
      [this](const std::string& request) { return ask_judge(request, {harness_timeout_s(0)}); });
  try {
    return contains(judge.open_cards(), card);
  } catch (const WorkerFailure&) {
    return false;  // It has been killed, and its successor starts when it is needed.
  }
}

}  // namespace gpugauge
