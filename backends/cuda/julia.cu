#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "julia.cuh"

namespace gpugauge::cuda {

using namespace julia;

Enqueue julia_naive(Device& device, const Params& params, Buffers buffers) {
  const std::size_t size = params.count("size");
  return bind_kernel(device, draw_naive, {.blocks = size, .rows = size}, view_of(params),
                     buffers[picture_buffer]);
}

Enqueue julia_tuned(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  const plan::JuliaGrid grid = plan::plan_julia(view.size, device.properties().multiProcessorCount);
  return bind_kernel(device, draw_tuned,
                     {.blocks = grid.columns, .threads = julia_threads, .rows = grid.rows}, view,
                     buffers[picture_buffer]);
}

}  // namespace gpugauge::cuda
