#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compare/differences.hpp"
#include "compare/interval.hpp"
#include "compare/pairing.hpp"

namespace gpugauge {

/// A row's verdict, the worst news first.
enum class Change { broken, missing, slower, unclear, faster, fixed, added, same, not_compared };

std::string_view name_of(Change change);

struct ComparedCase : Pair {
  Change verdict = Change::not_compared;
  std::optional<double> base_s{};
  std::optional<double> next_s{};
  std::optional<Interval> interval{};
  /// Why, where the numbers do not show it.
  std::string reason{};
};

struct GeometricMean {
  std::string workload{};
  std::size_t cases = 0;
  double ratio = 1;
};

struct CompareOptions {
  /// The least change that matters: 0.05 is 5%.
  double threshold = 0.05;
  bool best = false;
};

/// It points into both reports.
struct Comparison {
  const Report* base = nullptr;
  const Report* next = nullptr;
  CompareOptions options{};
  std::vector<Difference> differences{};
  std::vector<ComparedCase> rows{};
  /// Both reports have GPUs, so the means leave the CPUs out.
  bool gpus_only = false;
  std::optional<GeometricMean> overall{};
  std::vector<GeometricMean> workloads{};

  [[nodiscard]] std::size_t count(Change verdict) const;
  /// The rows that are in both reports.
  [[nodiscard]] std::size_t matched() const;
  /// The rows that have a ratio.
  [[nodiscard]] std::size_t timed() const;
  /// Both reports are gpugauge's own.
  [[nodiscard]] bool verified() const {
    return base->origin == Origin::gpugauge && next->origin == Origin::gpugauge;
  }
};

ComparedCase compare_case(Pair pair, const Report& base, const Report& next, double threshold);

Comparison compare_reports(const Report& base, const Report& next, const CompareOptions& options);

/// What a reader must know before trusting the verdicts, a sentence or two each.
std::vector<std::string> caveats(const Comparison& comparison);

}  // namespace gpugauge
