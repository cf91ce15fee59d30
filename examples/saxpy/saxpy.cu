#include "gpugauge/cuda.hpp"
using namespace gpugauge;

__global__ void saxpy(size_t n, const float* x, const float* y, float* out) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) out[i] = fmaf(2.5f, x[i], y[i]);
}

Implementation saxpy_on_cuda() {
  const auto prepare = [](cuda::Device& device, const Params& params, Buffers io) {
    return [&device, n = params.count("n"), x = io[0], y = io[1], out = io[2]] {
      saxpy<<<blocks_for(n, 256), 256, 0, device.stream()>>>(n, x.as<float>(), y.as<float>(),
                                                             out.as<float>());
      GPUGAUGE_CUDA(cudaGetLastError());
    };
  };
  return cuda::implementation("saxpy", "plain", "a thread an element", prepare);
}
