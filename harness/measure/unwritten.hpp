#pragma once

#include <string>

#include "measure/device_problem.hpp"

namespace gpugauge {

/// Names an element of the last download that the work did not write, whatever the workload's check
/// made of it; empty if there is none. An integer, a float8, or a word of an untyped buffer, may
/// equal the poison by right: to find out, `call` is run once more over other poison.
std::string find_unwritten(DeviceProblem& problem, Placement& placement, const Enqueue& call);

}  // namespace gpugauge
