#include <cuComplex.h>

#include "gpugauge/cuda_launch.cuh"
using namespace gpugauge;

// Stockham's order, so no bit reversal. A block has a row, and a thread two of its points.
__global__ void radix2(const float2* in, float2* out) {
  __shared__ float2 row[512];
  const size_t t = threadIdx.x, m = blockDim.x, at = 2 * m * blockIdx.x + t;
  float2 a = in[at], b = in[at + m];
  for (unsigned stride = 1; stride < m; stride *= 2) {
    const unsigned j = t & ~(stride - 1);
    const float turn = -float(j) / m;
    row[t + j] = cuCaddf(a, b);
    row[t + j + stride] = cuCmulf(cuCsubf(a, b), {cospif(turn), sinpif(turn)});
    __syncthreads();
    a = row[t], b = row[t + m];
    __syncthreads();
  }
  out[at] = cuCaddf(a, b), out[at + m] = cuCsubf(a, b);
}

Enqueue bind_radix2(Device& device, unsigned batch, unsigned n, Buffers io) {
  return cuda::bind_kernel(static_cast<cuda::Device&>(device), radix2, {batch, n / 2}, io[0],
                           io[1]);
}
