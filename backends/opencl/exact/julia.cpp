#include "workloads/julia.hpp"

#include "bindings.hpp"
#include "embedded/julia_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {
namespace {

using namespace julia;

Program build(Device& device) {
  return {device,
          {embedded::julia_cl},
          {{"INSIDE", inside},
           {"OUTSIDE", outside},
           {"ESCAPE_NORM", std::to_string(static_cast<int>(escape_norm)) + ".0f"},
           {"STRIP_WIDTH", plan::julia_strip_width},
           {"FIRST_BURST", plan::julia_first_burst},
           {"BURST", plan::julia_burst}}};
}

}  // namespace

Enqueue julia_naive(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  const std::size_t size = params.count("size");
  return build(device).bind("draw_naive", {size, size}, {1, 1}, view.size, view.iterations,
                            cl_float2{{view.re, view.im}}, view.step, buffers[picture_buffer]);
}

Enqueue julia_tuned(Device& device, const Params& params, Buffers buffers) {
  const View view = view_of(params);
  const cl_int rows = plan::julia_rows(view.size);
  const cl::NDRange items(blocks_for(view.size, plan::julia_strip_width) * plan::block_threads,
                          blocks_for(view.size, std::size_t{8} * rows));
  return build(device).bind("draw_tuned", items, {plan::block_threads, 1}, view.size,
                            view.iterations, cl_float2{{view.re, view.im}}, view.step, rows,
                            buffers[picture_buffer]);
}

}  // namespace gpugauge::opencl
