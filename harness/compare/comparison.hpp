#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compare/differences.hpp"
#include "compare/interval.hpp"
#include "compare/pairing.hpp"
#include "report/figures.hpp"

namespace gpugauge {

/// A row's verdict, the worst news first.
enum class Change { broken, missing, slower, unclear, faster, fixed, added, same, not_compared };

std::string_view name_of(Change change);

struct ComparedCase : Pair {
  Change verdict = Change::not_compared;
  /// Joules, in a comparison by energy.
  std::optional<double> base_s{};
  std::optional<double> next_s{};
  std::optional<Interval> interval{};
  /// The two sides were measured call by call, so a busy host slowed both alike.
  bool in_turns = false;
  /// Why, where the numbers do not show it.
  std::string reason{};
  Metric metric = Metric::time;
  /// Its arrays or its right answer changed under the same name, as `reason` says.
  bool is_other_problem = false;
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
  /// Lists leave out the rows that did not change. Counts and means still cover them.
  bool changed_only = false;
  Metric metric = Metric::time;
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
  [[nodiscard]] bool lists(const ComparedCase& row) const;
  /// Both reports are gpugauge's own.
  [[nodiscard]] bool verified() const {
    return base->origin == Origin::gpugauge && next->origin == Origin::gpugauge;
  }
};

inline constexpr double usual_error_growth = 1.25;

/// What an error may grow to. The sixteenth of the limit keeps rounding from raising alarms where
/// the error is next to nothing.
inline double allowed_error(const Accuracy& before, double growth = usual_error_growth) {
  return growth * before.error + before.limit / 16;
}

/// Whether these are the two reports of one `run --against`. Their cases are then judged round
/// against round, and sample against sample in rounds that have equally many.
bool took_turns(const Report& base, const Report& next);

/// For `run --against`: ask after each round from `--rounds` on, and add a round to both sides
/// while it says yes, up to `--max-rounds`. It says yes while the verdict is `unclear`, and while a
/// change could still be the luck of looking often. It says no if a side has no time. `tick_s` is
/// the device's `clock_tick_s`.
bool needs_more_rounds(const Result& base, const Result& next, double threshold, double tick_s = 0);

ComparedCase compare_case(Pair pair, const Report& base, const Report& next, double threshold,
                          Metric metric = Metric::time);

Comparison compare_reports(const Report& base, const Report& next, const CompareOptions& options);

/// What a reader must know before trusting the verdicts, a sentence or two each.
std::vector<std::string> caveats(const Comparison& comparison);

}  // namespace gpugauge
