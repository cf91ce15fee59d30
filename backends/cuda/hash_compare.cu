#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "hash_compare.cuh"

namespace gpugauge::cuda {

Enqueue hash_compare_naive(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_compare;
  const std::size_t n = params.count("n");
  const Grid grid{blocks_for(n, plan::block_threads), plan::block_threads};
  return in_sequence({bind_kernel(device, hash_naive, grid, buffers[text_buffer],
                                  buffers[offsets_buffer], n, buffers[digests_buffer]),
                      bind_kernel(device, compare_naive, grid, buffers[digests_buffer], n,
                                  buffers[relations_buffer])});
}

Enqueue hash_compare_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_compare;
  const std::size_t n = params.count("n");
  return bind_kernel(device, hash_and_compare, {blocks_for(n, block_records), plan::block_threads},
                     buffers[text_buffer], buffers[offsets_buffer], n, buffers[digests_buffer],
                     buffers[relations_buffer]);
}

}  // namespace gpugauge::cuda
