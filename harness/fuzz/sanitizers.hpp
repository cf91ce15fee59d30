#pragma once

#include <functional>

#include "fuzz/prober.hpp"

namespace gpugauge {

/// Repeats a few of the subject's problems under compute-sanitizer or Oclgrind. What they find
/// becomes its failure. `command_for` gives the `run` command of a case, without the program. A
/// second problem is tried only while `has_time`. Throws Interrupted.
void sanitize(Subject& subject, const std::vector<std::string>& program,
              const std::function<std::vector<std::string>(const Result&)>& command_for,
              double timeout_s, const std::function<bool()>& has_time);

}  // namespace gpugauge
