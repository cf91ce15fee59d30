#pragma once

#include <span>

#include "fft/reference_transform.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// u = ε·√max(1, log2 N): how the rounding error of a good FFT grows with its length.
double error_unit(const Transform& transform);

/// Holds every row of `found` to a relative L2 error of 4u, and to a largest error of 16u of the
/// row's peak. `exact` is what `reference_transform` gave.
template <class Real>
Verdict check_output(const Transform& transform, std::span<const Wide<Real>> exact,
                     std::span<const Real> found);

}  // namespace gpugauge::fft
