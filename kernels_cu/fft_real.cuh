#pragma once

// What the FFT kernels that come in both precisions have in common.

#include <cstddef>
#include <type_traits>

namespace gpugauge::cuda {

template <class Real>
using Pair = std::conditional_t<std::is_same_v<Real, float>, float2, double2>;

__device__ inline size_t thread_number() { return size_t{blockIdx.x} * blockDim.x + threadIdx.x; }

}  // namespace gpugauge::cuda
