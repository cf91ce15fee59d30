// The child's side of supervise/protocol.hpp.

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "benchfile/offer.hpp"
#include "catalog/program.hpp"
#include "report/report_json.hpp"
#include "supervise/base_selection.hpp"
#include "supervise/channel.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {
namespace {

// Once the supervisor has gone, these two end the process at once: drivers are known to hang and
// crash in their exit handlers.

std::string next_request() {
  for (std::string received; read_some(worker_socket, received);) {
    if (const std::optional<std::string> request = take_message(received)) return *request;
  }
  std::_Exit(EXIT_SUCCESS);
}

void send_reply(std::string_view reply) {
  // What this case printed must not be quoted when the next one crashes.
  std::fflush(nullptr);
  if (!send_message(worker_socket, reply)) std::_Exit(EXIT_SUCCESS);
}

std::string ask_supervisor(std::string_view reply) {
  send_reply(reply);
  return next_request();
}

bool wait_for_supervisor(bool wants_more) {
  return ask_supervisor(wants_more ? waiting_for_more : waiting_with_enough) == sample_request;
}

/// Says that the process is ready, and then answers for good.
[[noreturn]] void serve(const std::function<std::string(const std::string&)>& answer_to) {
  for (std::string reply(ready_reply);;) {
    const std::string request = ask_supervisor(reply);
    try {
      reply = answer_to(request);
    } catch (const std::exception& error) {
      reply = failure_reply(error.what());
    }
  }
}

/// Runs the bench files, and returns what each plug-in that is one declares.
std::vector<std::string> run_bench_files(const ProcessOptions& options, BenchFiles& bench_files) {
  std::vector<std::string> offers;
  for (const std::string& plugin : options.plugins) {
    offers.push_back(is_bench_file(plugin) ? python::run_bench_file(plugin) : "");
    if (is_bench_file(plugin)) bench_files[plugin] = bench_file_from(offers.back());
  }
  return offers;
}

[[noreturn]] void serve_as_judge(const ProcessOptions& options) {
  BenchFiles bench_files;
  const std::vector<std::string> offers = run_bench_files(options, bench_files);
  const Catalog catalog = load_catalog(options.plugins, bench_files, {.backends = {"none"}});
  const JudgeClient::Ask judge = judge_in_process(catalog, options);
  serve([&](const std::string& request) {
    if (is_for_judge(request)) return judge(request);
    return offers.at(JsonDocument(request, "").root().at("offer").count());
  });
}

[[noreturn]] void serve_as_worker(const ProcessOptions& options, const Brief& brief) {
  BenchFiles bench_files;
  run_bench_files(options, bench_files);
  if (!bench_files.empty() && !brief.libraries.empty()) python::import_libraries(brief.libraries);
  const Catalog catalog = load_catalog(options.plugins, bench_files, brief.needs);
  Measurer measurer(catalog, options.settings,
                    brief.is_own_judge ? judge_in_process(catalog, options) : ask_supervisor);
  serve([&](const std::string& request) {
    if (is_base_selection(request)) return answer_base_selection(catalog, bench_files, request);
    return answer(measurer, request, wait_for_supervisor);
  });
}

/// Returns only in the copies. It never runs a bench file, which might start a driver or threads,
/// and neither survives a fork.
void serve_forks(const ProcessOptions& options) {
  for (const std::string& plugin : options.plugins) {
    if (is_bench_file(plugin)) python::import_ahead(plugin);
  }
  while (true) {
    send_reply(ready_reply);
    const auto files = receive_descriptors(worker_socket);
    if (!files) std::_Exit(EXIT_SUCCESS);
    if (!python::fork_orphan()) continue;
    const auto& [socket, output] = *files;
    checked(setpgid(0, 0), "setpgid");
    checked(dup2(output.get(), STDOUT_FILENO), "dup2");
    checked(dup2(output.get(), STDERR_FILENO), "dup2");
    checked(dup2(socket.get(), worker_socket), "dup2");
    return send_reply(std::to_string(getpid()));
  }
}

void tie_to_supervisor(pid_t supervisor) {
  checked(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
  if (getppid() != supervisor) std::_Exit(EXIT_SUCCESS);
  // Drivers start linkers, which must not keep the socket open after a crash.
  checked(fcntl(worker_socket, F_SETFD, FD_CLOEXEC), "fcntl");
  // Started through /proc/self/exe, it would be "exe" in top and ps.
  checked(prctl(PR_SET_NAME, "gpugauge"), "prctl");
  // Dumping gigabytes of buffers would turn a crash into a timeout.
  const rlimit no_core{0, 0};
  checked(setrlimit(RLIMIT_CORE, &no_core), "setrlimit");
  // A limit on file sizes or a closed pipe is then a failed write.
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
}

}  // namespace

void serve_as_child(const std::vector<std::string>& arguments) {
  const ProcessOptions options{.plugins = {arguments.begin() + 5, arguments.end()},
                               .input = arguments.at(3),
                               .artifact_folder = arguments.at(4),
                               .settings = settings_from(JsonDocument(arguments.at(2), "").root())};
  try {
    while (true) {
      const auto [duty, brief] = parse_start_request(next_request());
      tie_to_supervisor(std::stoi(arguments.at(1)));
      if (duty == Duty::judge) serve_as_judge(options);
      if (duty == Duty::worker) serve_as_worker(options, brief);
      serve_forks(options);
    }
  } catch (const std::exception& error) {
    send_reply(failure_reply(error.what()));
  }
  std::_Exit(EXIT_FAILURE);
}

}  // namespace gpugauge
