#include <fcntl.h>
#include <sys/prctl.h>

#include <cstdio>
#include <cstdlib>

#include "supervise/channel.hpp"
#include "supervise/interrupt.hpp"
#include "supervise/protocol.hpp"
#include "supervise/worker.hpp"

namespace gpugauge {
namespace {

class InProcessWorker : public Worker {
 public:
  InProcessWorker(const Catalog& catalog, const MeasureOptions& options)
      : measurer_(catalog, options) {}

  std::string ask(const std::string& request, double /*timeout_s*/) override {
    throw_if_interrupted();
    try {
      return answer(measurer_, request);
    } catch (const std::exception& error) {
      throw WorkerFailure(Status::error, error.what());
    }
  }

 private:
  Measurer measurer_;
};

}  // namespace

std::unique_ptr<Worker> start_worker_in_process(const Catalog& catalog,
                                                const MeasureOptions& options) {
  return std::make_unique<InProcessWorker>(catalog, options);
}

void serve_as_worker(const std::vector<std::string>& arguments) {
  // Drivers start linkers, which must not keep the socket open after a crash.
  checked(fcntl(worker_socket, F_SETFD, FD_CLOEXEC), "fcntl");
  // Started through /proc/self/exe, it would be "exe" in top and ps.
  checked(prctl(PR_SET_NAME, "gpugauge"), "prctl");
  const MeasureOptions options = parse_worker_arguments(arguments);
  const Catalog catalog = load_catalog(options.plugins, options.backends);
  InProcessWorker worker(catalog, options);
  for (std::string received; read_some(worker_socket, received);) {
    const std::optional<std::string> request = take_message(received);
    if (!request) continue;
    std::string reply;
    try {
      reply = worker.ask(*request, 0);
    } catch (const WorkerFailure& failure) {
      reply = failure_reply(failure.what());
    }
    // What this case printed must not be quoted when the next one crashes.
    std::fflush(nullptr);
    if (!send_message(worker_socket, reply)) break;
  }
  // Drivers are known to hang and crash in their exit handlers.
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace gpugauge
