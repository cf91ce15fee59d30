#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "settle.cuh"

namespace gpugauge::cuda {

Enqueue settle_naive(Device& device, const Params& params, Buffers buffers) {
  const std::size_t n = params.count("n");
  return bind_kernel(device, settle::settle_naive,
                     {blocks_for(n, plan::block_threads), plan::block_threads},
                     buffers[settle::bets_buffer], n, buffers[settle::settled_buffer]);
}

Enqueue settle_tuned(Device& device, const Params& params, Buffers buffers) {
  const std::size_t n = params.count("n");
  return bind_kernel(device, settle::settle_tuned,
                     {blocks_for(n, plan::settle_tile_bets), plan::settle_threads},
                     buffers[settle::bets_buffer], n, buffers[settle::settled_buffer]);
}

}  // namespace gpugauge::cuda
