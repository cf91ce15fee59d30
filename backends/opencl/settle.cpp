#include "workloads/settle.hpp"

#include "bindings.hpp"
#include "embedded/settle_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {
namespace {

using namespace settle;

Program build_settle(Device& device) {
  require_f64(device);
  return {device,
          {embedded::settle_cl},
          {{"TILE_ITEMS", plan::settle_threads}, {"TILE_BETS", plan::settle_tile_bets}}};
}

}  // namespace

Enqueue settle_naive(Device& device, const Params& params, Buffers buffers) {
  const cl_ulong n = params.count("n");
  return build_settle(device).bind_items("settle_naive", n, buffers[bets_buffer], n,
                                         buffers[settled_buffer]);
}

Enqueue settle_tuned(Device& device, const Params& params, Buffers buffers) {
  const cl_ulong n = params.count("n");
  return build_settle(device).bind(
      "settle_tuned", blocks_for(n, plan::settle_tile_bets) * plan::settle_threads,
      plan::settle_threads, buffers[bets_buffer], n, buffers[settled_buffer]);
}

}  // namespace gpugauge::opencl
