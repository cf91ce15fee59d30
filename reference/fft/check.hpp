#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "fft/reference_transform.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// u = ε·√max(1, log2 N): how the rounding error of a good FFT grows with its length. ε is that of
/// the stored type. The errors of several transforms in a row add up as squares.
double error_unit(const Transform& transform, int transforms = 1);

struct CheckOptions {
  /// How many transforms the data went through.
  int transforms = 1;
  /// In place of the L2 limit. The limit of the largest error changes by the same factor.
  std::optional<double> limit{};
  std::function<std::string(std::size_t)> row_name = [](std::size_t row) {
    return "row " + std::to_string(row);
  };
};

/// Holds every row of `found` to a relative L2 error of 4u, and to a largest error of 16u of the
/// row's peak. A quiet row that only meets the loudest row's limits earns the warning `quiet-rows`.
/// `exact` is what `reference_transform` gave.
template <class Real>
Verdict check_output(const Transform& transform, std::span<const Wide<Real>> exact,
                     std::span<const Real> found, const CheckOptions& options = {});

}  // namespace gpugauge::fft
