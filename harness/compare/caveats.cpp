#include <fmt/core.h>

#include <algorithm>

#include "compare/comparison.hpp"

namespace gpugauge {

std::vector<std::string> caveats(const Comparison& comparison) {
  std::vector<std::string> notes;
  for (const Report* report : {comparison.base, comparison.next}) {
    if (report->origin != Origin::gpugauge) {
      notes.push_back(fmt::format("{} is not verified: {} checks no result.", report->source,
                                  name_of(report->origin)));
    }
    if (!report->complete) notes.push_back(fmt::format("{} is incomplete.", report->source));
  }

  std::size_t weak = 0;
  std::size_t flagged = 0;
  for (const ComparedCase& row : comparison.rows) {
    if (!row.interval) continue;
    weak += row.interval->weak ? 1 : 0;
    flagged += row.base->warnings.empty() && row.next->warnings.empty() ? 0 : 1;
  }
  if (weak != 0) {
    notes.push_back(
        fmt::format("The verdict is weaker for {} of {}: a file has one process only, so the noise "
                    "between processes is a guess.",
                    weak, comparison.timed()));
  }
  if (flagged != 0) {
    notes.push_back(fmt::format("The run flagged a time as doubtful in {} of {}; `show` says why.",
                                flagged, comparison.timed()));
  }
  if (const std::size_t unclear = comparison.count(Change::unclear); unclear != 0) {
    const bool ours = comparison.next->origin == Origin::gpugauge;
    const auto rounds =
        std::max(comparison.base->settings.rounds, comparison.next->settings.rounds);
    notes.push_back(fmt::format(
        "{} unclear: too noisy to tell. Try {}a quieter machine, or a wider threshold.", unclear,
        ours ? fmt::format("--rounds {} in both runs, ", std::max<std::uint64_t>(3, 2 * rounds))
             : ""));
  }
  return notes;
}

}  // namespace gpugauge
