#pragma once

#include <optional>
#include <string>
#include <vector>

#include "catalog/problems.hpp"
#include "report/report.hpp"

namespace gpugauge {

struct SelectedCase : Case {
  bool timed = true;
  std::string title{};
};

/// The cases problem by problem, and within a problem device by device. Throws BadInput where a
/// name is unknown or nothing matches.
std::vector<SelectedCase> select_cases(const Catalog& catalog, const Survey& survey,
                                       const SelectedProblems& selected, const Selection& selection,
                                       const std::optional<Shard>& shard);

/// Of what is unavailable, that which the selection would have used.
std::vector<Unavailable> missed_by(const Catalog& catalog, const Survey& survey,
                                   const SelectedProblems& selected, const Selection& selection);

/// What `Settings::selection` holds. It is the same on every machine.
std::string selection_hash(const SelectedProblems& selected, const Selection& selection);

}  // namespace gpugauge
