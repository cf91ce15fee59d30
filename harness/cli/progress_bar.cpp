#include "cli/progress_bar.hpp"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>

#include "cli/command.hpp"
#include "support/text.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t bar_cells = 20;

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar() : is_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  if (is_terminal_) std::fputs("\r\x1b[K", stderr);
}

// A closed terminal must not end a run, so these writes are unchecked.
void ProgressBar::draw(const std::string& line) const {
  if (!is_terminal_) return;
  std::fputs(fmt::format("\r{:.{}}\x1b[K", line, terminal_columns() - 1).c_str(), stderr);
}

void ProgressBar::show(double done, const std::string& text) {
  const std::string line = fmt::format("{:3.0f}% {}", 100 * std::min(done, 1.0), text);
  if (is_terminal_) return draw(line);
  const int fifths = static_cast<int>(5 * done);
  if (std::exchange(fifths_shown_, fifths) != fifths) note(line);
}

void ProgressBar::note(const std::string& text) {
  draw("");
  tell(text);
}

void ProgressBar::round_started(std::size_t round, std::size_t rounds, std::size_t case_count) {
  round_text_ = fmt::format("round {}/{}", round + 1, rounds);
  case_count_ = case_count;
  if (!is_terminal_) note(fmt::format("{}: {}", round_text_, counted(case_count, "case")));
  draw(round_text_);
}

void ProgressBar::case_started(std::size_t cases_done, const Case& each) {
  const std::size_t filled = cases_done * bar_cells / case_count_;
  bar_ = fmt::format("{} {:█<{}}{:░<{}} {}/{}", round_text_, "", filled, "", bar_cells - filled,
                     cases_done + 1, case_count_);
  case_name_ = printable(each.name);
  draw(bar_ + " " + case_name_);
}

void ProgressBar::candidate_started(std::size_t candidates_done, std::size_t count) {
  draw(fmt::format("{} candidate {}/{} of {}", bar_, candidates_done + 1, count, case_name_));
}

}  // namespace gpugauge
