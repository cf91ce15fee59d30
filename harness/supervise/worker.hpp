#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "measure/measurer.hpp"

namespace gpugauge {

/// A request that got no answer. The worker must be replaced.
class WorkerFailure : public std::runtime_error {
 public:
  WorkerFailure(Status outcome, const std::string& message)
      : std::runtime_error(message), status(outcome) {}
  Status status;
};

/// Answers the requests of supervise/protocol.hpp.
class Worker {
 public:
  virtual ~Worker() = default;
  /// Throws WorkerFailure or Interrupted.
  virtual std::string ask(const std::string& request, double timeout_s) = 0;
};

/// A child process, which is killed when the result is destroyed or this process dies.
/// `while_waiting` is called several times a second.
std::unique_ptr<Worker> start_worker_process(const MeasureOptions& options,
                                             std::function<void()> while_waiting);

/// For debuggers and profilers. It has no deadline, and survives no crash.
std::unique_ptr<Worker> start_worker_in_process(const Catalog& catalog,
                                                const MeasureOptions& options);

/// The child process's `main`.
[[noreturn]] void serve_as_worker(const std::vector<std::string>& arguments);

}  // namespace gpugauge
