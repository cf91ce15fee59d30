#include "supervise/interrupt.hpp"

#include <csignal>

#include "supervise/channel.hpp"

namespace gpugauge {
namespace {

volatile std::sig_atomic_t was_interrupted = 0;

}  // namespace

void catch_interrupts(bool second_one_kills) {
  struct sigaction note {};
  note.sa_handler = [](int /*signal*/) { was_interrupted = 1; };
  note.sa_flags = static_cast<int>(second_one_kills ? SA_RESTART | SA_RESETHAND : SA_RESTART);
  checked(sigaction(SIGINT, &note, nullptr), "sigaction");
  checked(sigaction(SIGTERM, &note, nullptr), "sigaction");

  struct sigaction on_hang_up {};
  checked(sigaction(SIGHUP, nullptr, &on_hang_up), "sigaction");
  const bool is_under_nohup = on_hang_up.sa_handler == SIG_IGN;
  if (!is_under_nohup) checked(sigaction(SIGHUP, &note, nullptr), "sigaction");

  // A file-size limit or a closed pipe is then a failed write, and not the end of the run.
  struct sigaction ignore {};
  ignore.sa_handler = SIG_IGN;
  checked(sigaction(SIGXFSZ, &ignore, nullptr), "sigaction");
  checked(sigaction(SIGPIPE, &ignore, nullptr), "sigaction");
}

void throw_if_interrupted() {
  if (was_interrupted != 0) throw Interrupted();
}

}  // namespace gpugauge
