// One block of BLOCK threads takes one row. It reads the row three times: for its largest value,
// for the sum of the exponentials, and to write the result. The later reads hit the cache.

#include <cub/block/block_reduce.cuh>

__global__ void softmax(const float* x, float* y, int cols) {
  using Reduce = cub::BlockReduce<float, BLOCK>;
  __shared__ Reduce::TempStorage storage;
  __shared__ float row_largest;
  __shared__ float row_sum;
  x += size_t{blockIdx.x} * cols;
  y += size_t{blockIdx.x} * cols;

  float largest = -INFINITY;
  for (int i = threadIdx.x; i < cols; i += BLOCK) largest = fmaxf(largest, x[i]);
  largest = Reduce(storage).Reduce(largest, [](float a, float b) { return fmaxf(a, b); });
  if (threadIdx.x == 0) row_largest = largest;
  __syncthreads();

  float sum = 0;
  for (int i = threadIdx.x; i < cols; i += BLOCK) sum += expf(x[i] - row_largest);
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) row_sum = sum;
  __syncthreads();

  for (int i = threadIdx.x; i < cols; i += BLOCK) y[i] = expf(x[i] - row_largest) / row_sum;
}
