// A radix-2 FFT in Stockham's order, which needs no bit reversal.
//
// A block transforms one row of n points, and each of its n / 2 threads does one butterfly
// a pass. A pass splits every transform into two of half the length: the sums of points that are
// half a row apart give its even bins, and their differences, times a twiddle factor, give its odd
// bins. The transforms lie interleaved in the row, so the bins end up in their natural order.

#include <cuComplex.h>

#include "gpugauge/cuda_launch.cuh"
using namespace gpugauge;

constexpr unsigned max_points = 512;

__global__ void radix2(const float2* input, float2* output) {
  __shared__ float2 row[max_points];
  const unsigned thread = threadIdx.x;
  const unsigned half_length = blockDim.x;
  const size_t row_start = size_t{blockIdx.x} * 2 * half_length;

  float2 first = input[row_start + thread];
  float2 second = input[row_start + thread + half_length];

  // The row holds this many interleaved transforms, and each pass doubles their number.
  for (unsigned transforms = 1; transforms < half_length; transforms *= 2) {
    const unsigned transform = thread % transforms;
    const unsigned point = thread / transforms;
    const unsigned pairs = half_length / transforms;

    // exp(-i pi point / pairs)
    const float angle_over_pi = -(float)point / pairs;
    const float2 twiddle = {cospif(angle_over_pi), sinpif(angle_over_pi)};

    const unsigned target = point * 2 * transforms + transform;
    row[target] = cuCaddf(first, second);
    row[target + transforms] = cuCmulf(cuCsubf(first, second), twiddle);
    __syncthreads();  // All have written, so any thread may read.

    first = row[thread];
    second = row[thread + half_length];
    __syncthreads();  // All have read, so the next pass may write.
  }

  // The last transforms have two points each, and their twiddle factor is 1.
  output[row_start + thread] = cuCaddf(first, second);
  output[row_start + thread + half_length] = cuCsubf(first, second);
}

Enqueue bind_radix2(Device& device, unsigned batch, unsigned n, Buffers buffers) {
  const cuda::Grid grid{.blocks = batch, .threads = n / 2};
  const Buffer& input = buffers[0];
  const Buffer& output = buffers[1];
  return cuda::bind_kernel(static_cast<cuda::Device&>(device), radix2, grid, input, output);
}
