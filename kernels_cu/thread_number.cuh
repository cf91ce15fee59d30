#pragma once

#include <cstddef>

namespace gpugauge {

/// Within a one-dimensional grid.
__device__ inline std::size_t thread_number() {
  return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace gpugauge
