#pragma once

#include "compare/comparison.hpp"
#include "present/document.hpp"

namespace gpugauge {

/// What differs between the runs, the cases by problem, the means, and a count of the verdicts.
void write_comparison(Document& document, const Comparison& comparison);

}  // namespace gpugauge
