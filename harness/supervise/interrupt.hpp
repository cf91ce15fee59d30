#pragma once

#include <exception>

namespace gpugauge {

class Interrupted : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "interrupted"; }
};

/// From now on Ctrl-C, SIGTERM and SIGHUP only leave a note, so that the report can be saved.
/// With `second_one_kills`, repeating one ends a process that is stuck in a case.
void catch_interrupts(bool second_one_kills);

void throw_if_interrupted();

}  // namespace gpugauge
