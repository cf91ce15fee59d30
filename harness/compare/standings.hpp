#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "report/figures.hpp"

/// Which GPU is better, and why: each card's best verified implementations against the first's.
/// It all points into the reports.
namespace gpugauge {

inline constexpr std::array card_metrics{Metric::time, Metric::end_to_end, Metric::energy};

/// One entry for each of `card_metrics`.
template <class T>
struct ByMetric : std::array<T, card_metrics.size()> {
  T& of(Metric metric) { return this->at(static_cast<std::size_t>(metric)); }
  [[nodiscard]] const T& of(Metric metric) const {
    return this->at(static_cast<std::size_t>(metric));
  }
};

/// One model of GPU in one report, through whichever backend. Of a report with none, the CPU.
struct Entrant {
  std::string name{};
  const Report* report = nullptr;
  /// Of its devices, the one with the most ceilings. Null if the report describes none.
  const DeviceRecord* device = nullptr;
  /// By problem. Null where no implementation has that measure.
  std::map<std::string, ByMetric<const Result*>> best{};
  std::size_t failures = 0;
  std::size_t skipped = 0;
  /// Problems that the host's CPU ran too, and those that it finished before the GPU, end to end.
  std::size_t also_on_host = 0;
  std::size_t host_wins = 0;
};

enum class Bound { memory, arithmetic, launch, none };

std::string_view name_of(Bound bound);

/// The ceiling that explains most of a case's time, or `none` if it is far from all of them.
Bound bound_of(const Report& report, const Result& result);

/// Some problems that both cards ran. Ratios are geometric means of the rival's over the base's.
struct Tally {
  std::string name{};
  std::size_t problems = 0;
  ByMetric<std::optional<double>> ratios{};
  /// How far the rounds leave each ratio's logarithm in doubt, either way.
  ByMetric<double> doubts{};
  /// For a workload: the implementation that was fastest most often on each side.
  std::string base_impl{};
  std::string rival_impl{};
  /// For a bound: the ratio that the ceilings alone would give.
  std::optional<double> ceiling_ratio{};
};

struct Duel {
  /// A position in `Standings::entrants`.
  std::size_t rival = 0;
  /// Each title counts once, however many problems it has. Untitled problems go by their workload.
  Tally overall{};
  std::vector<Tally> workloads{};
  /// By what bounds each problem on the base.
  std::map<Bound, Tally> bounds{};
  std::optional<double> transfer_ratio{};
  std::optional<double> power_ratio{};
  /// Of the end-to-end time in the median problem, on the card where it is larger.
  double transfer_share = 0;
  /// Problems whose kernel times are too noisy to judge, and those with a flag on either side.
  std::size_t noisy = 0;
  std::size_t flagged = 0;
};

struct Standings {
  /// The first is the base.
  std::vector<Entrant> entrants{};
  /// One for each other entrant that has a problem timed like the base's.
  std::vector<Duel> duels{};
  double threshold = 0;
};

/// Takes reports that `join_columns` has joined. Other tools' files take no part.
Standings rank_cards(const std::vector<Report>& reports, double threshold);

}  // namespace gpugauge
