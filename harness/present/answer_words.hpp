#pragma once

#include <optional>
#include <string>
#include <vector>

#include "compare/standings.hpp"

namespace gpugauge {

/// 1 where a ratio is better by more than the threshold, -1 where it is worse, and else 0.
int leaning(double ratio, double threshold);

/// "1.41× faster", "8.0% more"; empty without a ratio.
std::string change_text(std::optional<double> ratio, Metric metric);

/// The same for a tally, whose difference counts only where the rounds establish it.
int leaning(const Tally& tally, Metric metric, double threshold);
std::string change_text(const Tally& tally, Metric metric);

struct AnswerWords {
  std::string headline;
  /// Where the measures disagree, and what bounds the problems.
  std::vector<std::string> reasons;
  /// What makes the figures doubtful.
  std::vector<std::string> doubts;
  /// What they cover, and what they leave out.
  std::vector<std::string> notes;
};

/// For standings with a duel.
AnswerWords words_for(const Standings& standings);

}  // namespace gpugauge
