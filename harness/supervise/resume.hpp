#pragma once

#include <vector>

#include "catalog/cases.hpp"
#include "supervise/journal.hpp"

namespace gpugauge {

/// Carries an earlier report's results and ceilings into a fresh journal. Throws BadInput if it
/// came from other settings, another selection, other devices or another build.
void resume_from(Report earlier, const std::vector<Case>& cases, Journal& journal);

}  // namespace gpugauge
