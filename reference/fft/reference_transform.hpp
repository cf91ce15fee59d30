#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "fft/host_array.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// One precision up.
template <class Real>
using Wide = std::conditional_t<std::is_same_v<Real, float>, double, long double>;

/// The right answer, by FFTW one precision up, laid out like the output. For `power` it holds
/// magnitudes, not decibels.
template <class Real>
HostArray<Wide<Real>> reference_transform(const Transform& transform, std::span<const Real> input);

/// The memory that `reference_transform` takes, at its peak.
std::uint64_t reference_transform_bytes(const Transform& transform);

}  // namespace gpugauge::fft
