#pragma once

// What the FFT kernels that come in both precisions have in common.

#include <type_traits>

namespace gpugauge::cuda {

template <class Real>
using Pair = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;

}  // namespace gpugauge::cuda
