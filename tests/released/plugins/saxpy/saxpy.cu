#include "gpugauge/cuda_launch.cuh"
using namespace gpugauge;

__global__ void saxpy(size_t n, const float* x, const float* y, float* out) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaf(2.5f, x[i], y[i]);
}

Implementation saxpy_on_cuda() {
  const auto prepare = [](cuda::Device& device, const Params& params, Buffers io) {
    return cuda::bind_for_each(device, saxpy, params.count("n"), io[0], io[1], io[2]);
  };
  return cuda::implementation("saxpy", "plain", "a thread an element", prepare);
}
