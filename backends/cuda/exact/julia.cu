#include "bindings.hpp"
#include "julia.cuh"
#include "launch.cuh"

namespace gpugauge::cuda {

using namespace julia;

Enqueue julia_naive(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  if (view.size > device.properties().maxGridSize[1]) {
    throw Unsupported("the picture has more rows than a grid has rows of blocks");
  }
  return bind_kernel(device, draw_naive, dim3(view.size, view.size), 1, view,
                     buffers[picture_buffer].as<Pixel>());
}

Enqueue julia_tuned(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  const plan::JuliaGrid grid = plan::plan_julia(view.size, device.properties().multiProcessorCount);
  return bind_kernel(device, draw_tuned, dim3(grid.columns, grid.rows), julia_threads, view,
                     buffers[picture_buffer].as<Pixel>());
}

}  // namespace gpugauge::cuda
