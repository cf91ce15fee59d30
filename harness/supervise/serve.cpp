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
      return answer(measurer_, request, {});
    } catch (const std::exception& error) {
      throw WorkerFailure(Status::error, error.what());
    }
  }

 private:
  Measurer measurer_;
};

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

bool wait_for_supervisor(bool wants_more) {
  send_reply(wants_more ? waiting_for_more : waiting_with_enough);
  return next_request() == sample_request;
}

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
  Catalog catalog;
  std::optional<Measurer> measurer;
  while (true) {
    const std::string request = next_request();
    try {
      if (!measurer) {
        catalog = load_catalog(options.plugins, options.backends);
        measurer.emplace(catalog, options);
      }
      send_reply(answer(*measurer, request, wait_for_supervisor));
    } catch (const std::exception& error) {
      send_reply(failure_reply(error.what()));
    }
  }
}

}  // namespace gpugauge
