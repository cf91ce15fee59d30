#pragma once

#include <sys/types.h>

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "report/report.hpp"
#include "supervise/channel.hpp"

namespace gpugauge {

/// A request that got no answer. The process must be replaced.
class WorkerFailure : public std::runtime_error {
 public:
  WorkerFailure(Status outcome, const std::string& message)
      : std::runtime_error(message), status(outcome) {}
  Status status;
};

/// How a request is waited for.
struct Patience {
  double timeout_s = 0;
  /// Called several times a second.
  std::function<void()> while_waiting{};
  /// Of the timeout, by earlier requests.
  double spent_s = 0;
  /// Passes on what the process prints, to standard error.
  bool echoes = false;
  /// Leaves a Ctrl-C to the caller, who can ask the process for what it has seen.
  bool defers_interrupt = false;
};

/// A process that answers requests. It is killed when this is destroyed, or when its parent dies.
class ChildProcess {
 public:
  /// `name` is for messages. The process starts in `folder`, unless that is empty, with these
  /// NAME=VALUE pairs in its environment. Throws std::system_error if the command cannot be run.
  ChildProcess(std::string name, std::vector<std::string> command, const std::string& folder,
               const std::vector<std::string>& environment);
  /// A copy of `server`, which has been told to serve forks.
  ChildProcess(std::string name, ChildProcess& server, const Patience& patience);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() { kill_and_reap(); }

  /// Throws WorkerFailure or Interrupted.
  std::string ask(const std::string& request, const Patience& patience);

  /// Keeps its threads off the cores until the next request.
  void pause() const;

 private:
  /// Returns the child's ends: its socket, and the pipe for what it prints.
  std::pair<FileDescriptor, FileDescriptor> connect();
  std::string await_reply(bool was_sent, const Patience& patience);
  bool listen(std::string& received, bool echoes);
  std::optional<int> kill_and_reap() noexcept;
  [[nodiscard]] std::string describe_ending(std::optional<int> status) const;
  [[nodiscard]] std::string last_words() const;

  std::string name_;
  FileDescriptor socket_;
  FileDescriptor output_;
  pid_t pid_ = 0;
  /// The end of what it has printed during this request.
  std::string printed_;
};

}  // namespace gpugauge
