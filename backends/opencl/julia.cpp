#include "workloads/julia.hpp"

#include "bindings.hpp"
#include "common/tiles.hpp"
#include "embedded/julia_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {
namespace {

using namespace julia;

Program build_julia(Device& device) {
  return {device,
          {embedded::julia_cl},
          {{"INSIDE", inside},
           {"OUTSIDE", outside},
           {"ESCAPE_NORM", std::to_string(static_cast<int>(escape_norm)) + ".0f"},
           {"ITEMS", group_of_up_to(device, plan::julia_threads)},
           {"ITEM_PIXELS", plan::julia_thread_pixels},
           {"FIRST_BURST", plan::julia_first_burst},
           {"GROWTH", plan::julia_growth},
           {"UNROLLED", plan::julia_unrolled}}};
}

}  // namespace

Enqueue julia_naive(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  const std::size_t size = params.count("size");
  return build_julia(device).bind("draw_naive", {size, size}, {1, 1}, view.size, view.iterations,
                                  cl_float2{{view.re, view.im}}, view.step,
                                  buffers[picture_buffer]);
}

Enqueue julia_tuned(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  const std::size_t items = group_of_up_to(device, plan::julia_threads);
  const plan::JuliaGrid grid =
      plan::plan_julia(view.size, device.device().getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(), items);
  return build_julia(device).bind("draw_tuned", {grid.columns * items, grid.rows}, {items, 1},
                                  view.size, view.iterations, cl_float2{{view.re, view.im}},
                                  view.step, buffers[picture_buffer]);
}

}  // namespace gpugauge::opencl
