#pragma once

#include <memory>

#include "gpugauge/problem.hpp"
#include "gpugauge/trial.hpp"

namespace gpugauge {

/// A problem whose inputs and answers are given. They must outlive it. Throws BadInput.
std::unique_ptr<Problem> given_problem(const std::vector<Trial::Array>& inputs,
                                       const std::vector<Trial::Array>& outputs);

}  // namespace gpugauge
