#pragma once

#include <vector>

#include "compare/comparison.hpp"
#include "compare/contest.hpp"
#include "compare/fleet.hpp"
#include "present/document.hpp"
#include "report/report.hpp"

namespace gpugauge {

/// The settings and devices, then the results by problem, then what went wrong, and a count.
void write_results(Document& document, const Report& report);

/// What differs between the runs, the cases by problem, the means, and a count of the verdicts.
void write_comparison(Document& document, const Comparison& comparison);

/// For each device: all times side by side, then the record against each rival, then the caveats.
void write_contests(Document& document, const Report& report, const std::vector<Contest>& contests);

/// The groups, then each outlier with the worst of the cases that show it.
void write_outliers(Document& document, const FleetVerdict& fleet);

inline Tone tone_of(Change verdict) {
  if (verdict <= Change::slower) return Tone::bad;
  if (verdict == Change::unclear) return Tone::doubt;
  if (verdict <= Change::fixed) return Tone::good;
  return verdict == Change::not_compared ? Tone::faint : Tone::plain;
}

}  // namespace gpugauge
