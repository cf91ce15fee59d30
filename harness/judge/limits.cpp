#include "judge/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace gpugauge {
namespace {

bool is_within_limits(const Accuracy& accuracy) {
  return accuracy.error <= accuracy.limit &&
         (!accuracy.max_error ||
          *accuracy.max_error <= accuracy.max_limit.value_or(*accuracy.max_error));
}

void impose_limit(Verdict& verdict, double limit) {
  Accuracy& accuracy = verdict.accuracy;
  const bool is_exact = accuracy.limit == 0;
  const bool has_heeded_it =
      std::ranges::count(accuracy.outputs, limit, &OutputAccuracy::limit) != 0;
  if (is_exact || accuracy.limit == limit || has_heeded_it) return;
  const bool was_over = !is_within_limits(accuracy);
  if (accuracy.max_limit) *accuracy.max_limit *= limit / accuracy.limit;
  for (OutputAccuracy& output : accuracy.outputs) {
    output.limit_used *= output.limit / limit;
    output.limit = limit;
  }
  accuracy.limit = limit;
  if (was_over && is_within_limits(accuracy)) verdict.fault.clear();
}

}  // namespace

Verdict within_limits(Verdict verdict, std::optional<double> limit) {
  if (limit) impose_limit(verdict, *limit);
  const Accuracy& accuracy = verdict.accuracy;
  if (verdict.fault.empty() && !is_within_limits(accuracy)) {
    verdict.fault =
        accuracy.error <= accuracy.limit
            ? fmt::format("the largest error, {:.3g}, is not within its limit of {:.3g}",
                          accuracy.max_error.value_or(0), accuracy.max_limit.value_or(0))
            : fmt::format("the error, {:.3g}, is not within the limit of {:.3g}", accuracy.error,
                          accuracy.limit);
  }
  return verdict;
}

}  // namespace gpugauge
