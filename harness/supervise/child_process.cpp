#include "supervise/child_process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

#include "gpugauge/host.hpp"
#include "supervise/interrupt.hpp"
#include "supervise/protocol.hpp"

namespace gpugauge {
namespace {

constexpr int poll_interval_ms = 200;
constexpr std::size_t quoted_output_bytes = 400;
/// A process that is stuck in a driver cannot be reaped, and must not hold up the run.
constexpr double reap_timeout_s = 30;

void check_spawning(int error) {
  if (error != 0) throw std::system_error(error, std::generic_category(), "starting a process");
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  for (std::size_t i = 0; i < texts.size(); ++i) pointers[i] = texts[i].data();
  return pointers;
}

std::vector<std::string> environment_with(std::vector<std::string> pairs) {
  const std::size_t given = pairs.size();
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view name(*inherited, std::strcspn(*inherited, "=") + 1);
    const auto replaces_it = [name](const std::string& pair) { return pair.starts_with(name); };
    if (std::ranges::none_of(std::span(pairs).first(given), replaces_it)) {
      pairs.emplace_back(*inherited);
    }
  }
  return pairs;
}

}  // namespace

std::pair<FileDescriptor, FileDescriptor> ChildProcess::connect() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  socket_ = FileDescriptor(ends[0]);
  FileDescriptor child_socket(ends[1]);
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  output_ = FileDescriptor(ends[0]);
  return {std::move(child_socket), FileDescriptor(ends[1])};
}

ChildProcess::ChildProcess(std::string name, std::vector<std::string> command,
                           const std::string& folder, const std::vector<std::string>& environment)
    : name_(std::move(name)) {
  const auto [socket, output] = connect();
  posix_spawn_file_actions_t actions;
  check_spawning(posix_spawn_file_actions_init(&actions));
  const std::shared_ptr<void> held_actions(&actions, posix_spawn_file_actions_destroy);
  check_spawning(posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO));
  check_spawning(posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO));
  check_spawning(posix_spawn_file_actions_adddup2(&actions, socket.get(), worker_socket));
  if (!folder.empty()) {
    check_spawning(posix_spawn_file_actions_addchdir_np(&actions, folder.c_str()));
  }
  // Its own process group keeps Ctrl-C away, and lets the supervisor kill what it started.
  posix_spawnattr_t attributes;
  check_spawning(posix_spawnattr_init(&attributes));
  const std::shared_ptr<void> held_attributes(&attributes, posix_spawnattr_destroy);
  check_spawning(posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP));

  const std::string program = command.front();
  // Python finds its environment by its first word, which otherwise is only a name for ps.
  if (program == "/proc/self/exe") command.front() = "gpugauge";
  std::vector<std::string> variables = environment_with(environment);
  check_spawning(posix_spawnp(&pid_, program.c_str(), &actions, &attributes,
                              pointers_to(command).data(), pointers_to(variables).data()));
}

ChildProcess::ChildProcess(std::string name, ChildProcess& server, const Patience& patience)
    : name_(std::move(name)) {
  // The server orphans the copy, which so becomes this process's own child.
  checked(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
  {
    const auto [socket, output] = connect();
    server.await_reply(send_descriptors(server.socket_.get(), {socket.get(), output.get()}),
                       patience);
  }
  pid_ = std::stoi(await_reply(/*was_sent=*/true, patience));
}

std::string ChildProcess::ask(const std::string& request, const Patience& patience) {
  if (pid_ != 0) kill(pid_, SIGCONT);
  return await_reply(send_message(socket_.get(), request), patience);
}

void ChildProcess::pause() const {
  if (pid_ != 0) kill(pid_, SIGSTOP);
}

std::string ChildProcess::await_reply(bool was_sent, const Patience& patience) {
  const Stopwatch stopwatch;
  printed_.clear();
  std::string received;
  for (bool is_alive = was_sent; is_alive; is_alive = listen(received, patience.echoes)) {
    if (const std::optional<std::string> reply = take_message(received)) {
      if (const auto failure = failure_in(*reply)) throw WorkerFailure(Status::error, *failure);
      return *reply;
    }
    if (!patience.defers_interrupt) throw_if_interrupted();
    if (patience.while_waiting) patience.while_waiting();
    if (patience.spent_s + stopwatch.elapsed_s() > patience.timeout_s) {
      throw WorkerFailure(Status::timeout,
                          fmt::format("{}not finished after {:g} s{}",
                                      name_ == "worker" ? "" : "the " + name_ + " had ",
                                      patience.timeout_s, last_words()));
    }
  }
  const std::string ending = describe_ending(kill_and_reap());
  // A scheduler signals the whole job, and the case is not to blame for that.
  std::this_thread::sleep_for(std::chrono::milliseconds(poll_interval_ms));
  throw_if_interrupted();
  throw WorkerFailure(Status::crash, ending + last_words());
}

/// Waits a moment for output or a reply. Returns false once the process has gone.
bool ChildProcess::listen(std::string& received, bool echoes) {
  std::array<pollfd, 2> watched{{{output_.get(), POLLIN, 0}, {socket_.get(), POLLIN, 0}}};
  checked(
      static_cast<int>(TEMP_FAILURE_RETRY(poll(watched.data(), watched.size(), poll_interval_ms))),
      "poll");
  if (watched[0].revents != 0 && !read_some(output_.get(), printed_)) output_ = FileDescriptor();
  if (echoes) std::fputs(std::exchange(printed_, {}).c_str(), stderr);
  if (printed_.size() > quoted_output_bytes) {
    printed_.erase(0, printed_.size() - quoted_output_bytes);
  }
  return watched[1].revents == 0 || read_some(socket_.get(), received);
}

/// The wait status. A process that was already ending keeps its own.
std::optional<int> ChildProcess::kill_and_reap() noexcept {
  if (pid_ == 0) return std::nullopt;
  const pid_t pid = std::exchange(pid_, 0);
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
  int status = 0;
  for (const Stopwatch stopwatch; stopwatch.elapsed_s() < reap_timeout_s;) {
    if (waitpid(pid, &status, WNOHANG) != 0) {
      while (waitpid(-pid, nullptr, WNOHANG) > 0) {
      }
      return status;
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return std::nullopt;
}

std::string ChildProcess::describe_ending(std::optional<int> status) const {
  if (!status) return fmt::format("the {} stopped answering", name_);
  if (WIFEXITED(*status)) {
    return fmt::format("the {} exited with status {} before it had finished", name_,
                       WEXITSTATUS(*status));
  }
  return fmt::format("the {} died of signal {} ({}){}", name_, WTERMSIG(*status),
                     strsignal(WTERMSIG(*status)),
                     WTERMSIG(*status) == SIGKILL ? ", as when the host runs out of memory" : "");
}

std::string ChildProcess::last_words() const {
  const std::size_t end = printed_.find_last_not_of(" \n");
  return end == std::string::npos ? "" : "; its last output: " + printed_.substr(0, end + 1);
}

}  // namespace gpugauge
