#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "catalog/program.hpp"
#include "gpugauge/host.hpp"
#include "supervise/channel.hpp"
#include "supervise/interrupt.hpp"
#include "supervise/protocol.hpp"
#include "supervise/worker.hpp"

namespace gpugauge {
namespace {

constexpr int poll_interval_ms = 200;
constexpr std::size_t quoted_output_bytes = 400;
/// A process that is stuck in a driver cannot be reaped, and must not hold up the run.
constexpr double reap_timeout_s = 30;

/// Runs between fork and exec, so it makes system calls only.
[[noreturn]] void become_worker(pid_t supervisor, int socket, int output, const char* folder,
                                const char* program, char* const* argv) {
  // Its own process group keeps Ctrl-C away, and lets the supervisor kill what it started.
  const bool is_ready = setpgid(0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
                        getppid() == supervisor && dup2(output, STDOUT_FILENO) != -1 &&
                        dup2(output, STDERR_FILENO) != -1 && dup2(socket, worker_socket) != -1 &&
                        fcntl(worker_socket, F_SETFD, 0) != -1 &&
                        (*folder == '\0' || chdir(folder) == 0);
  // Dumping gigabytes of buffers would turn a crash into a timeout.
  const rlimit no_core{0, 0};
  if (is_ready && setrlimit(RLIMIT_CORE, &no_core) == 0) execv(program, argv);
  _exit(EXIT_FAILURE);
}

class WorkerProcess : public Worker {
 public:
  WorkerProcess(const MeasureOptions& options, std::function<void()> while_waiting)
      : while_waiting_(std::move(while_waiting)) {
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
    socket_ = FileDescriptor(ends[0]);
    const FileDescriptor child_socket(ends[1]);
    checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
    output_ = FileDescriptor(ends[0]);
    const FileDescriptor child_output(ends[1]);

    const std::vector<std::string>& command = this_program().command;
    // Python finds its environment by its first word, which otherwise is only a name for ps.
    std::vector<std::string> arguments =
        command.size() > 1 ? command : std::vector<std::string>{"gpugauge"};
    arguments.emplace_back(worker_command);
    std::ranges::move(worker_arguments(options), std::back_inserter(arguments));
    std::vector<char*> argv(arguments.size() + 1);
    for (std::size_t i = 0; i < arguments.size(); ++i) argv[i] = arguments[i].data();

    const pid_t supervisor = getpid();
    pid_ = checked(fork(), "fork");
    if (pid_ != 0) return;
    become_worker(supervisor, child_socket.get(), child_output.get(), options.folder.c_str(),
                  command.front().c_str(), argv.data());
  }

  ~WorkerProcess() override { kill_and_reap(); }

  std::string ask(const std::string& request, double timeout_s) override {
    const Stopwatch stopwatch;
    printed_.clear();
    std::string received;
    for (bool is_alive = send_message(socket_.get(), request); is_alive;
         is_alive = listen(received)) {
      if (const std::optional<std::string> reply = take_message(received)) {
        if (const auto failure = failure_in(*reply)) throw WorkerFailure(Status::error, *failure);
        return *reply;
      }
      throw_if_interrupted();
      while_waiting_();
      if (stopwatch.elapsed_s() > timeout_s) {
        throw WorkerFailure(Status::timeout,
                            fmt::format("not finished after {:g} s{}", timeout_s, last_words()));
      }
    }
    const std::string ending = describe_ending(kill_and_reap());
    // A scheduler signals the whole job, and the case is not to blame for that.
    std::this_thread::sleep_for(std::chrono::milliseconds(poll_interval_ms));
    throw_if_interrupted();
    throw WorkerFailure(Status::crash, ending + last_words());
  }

 private:
  /// Waits a moment for output or a reply. Returns false once the worker has gone.
  bool listen(std::string& received) {
    std::array<pollfd, 2> watched{{{output_.get(), POLLIN, 0}, {socket_.get(), POLLIN, 0}}};
    checked(static_cast<int>(
                TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), poll_interval_ms))),
            "poll");
    if (watched[0].revents != 0 && !read_some(output_.get(), printed_)) output_ = FileDescriptor();
    if (printed_.size() > quoted_output_bytes) {
      printed_.erase(0, printed_.size() - quoted_output_bytes);
    }
    return watched[1].revents == 0 || read_some(socket_.get(), received);
  }

  /// The wait status. A worker that was already ending keeps its own.
  std::optional<int> kill_and_reap() noexcept {
    if (pid_ == 0) return std::nullopt;
    const pid_t pid = std::exchange(pid_, 0);
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    int status = 0;
    for (const Stopwatch stopwatch; stopwatch.elapsed_s() < reap_timeout_s;) {
      if (waitpid(pid, &status, WNOHANG) != 0) return status;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    return std::nullopt;
  }

  static std::string describe_ending(std::optional<int> status) {
    if (!status) return "the worker stopped answering";
    if (WIFEXITED(*status)) {
      return fmt::format("the worker exited with status {} before it had finished",
                         WEXITSTATUS(*status));
    }
    return fmt::format("the worker died of signal {} ({}){}", WTERMSIG(*status),
                       strsignal(WTERMSIG(*status)),
                       WTERMSIG(*status) == SIGKILL ? ", as when the host runs out of memory" : "");
  }

  [[nodiscard]] std::string last_words() const {
    const std::size_t end = printed_.find_last_not_of(" \n");
    return end == std::string::npos ? "" : "; its last output: " + printed_.substr(0, end + 1);
  }

  std::function<void()> while_waiting_;
  FileDescriptor socket_;
  FileDescriptor output_;
  pid_t pid_ = 0;
  /// The end of what it has printed during this request.
  std::string printed_;
};

}  // namespace

std::unique_ptr<Worker> start_worker_process(const MeasureOptions& options,
                                             std::function<void()> while_waiting) {
  return std::make_unique<WorkerProcess>(options, std::move(while_waiting));
}

}  // namespace gpugauge
