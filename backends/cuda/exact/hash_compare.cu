#include "bindings.hpp"
#include "hash_compare.cuh"
#include "launch.cuh"

namespace gpugauge::cuda {

using namespace hash_compare;

Enqueue hash_compare_naive(Device& device, const Params& params, Buffers buffers) {
  const std::size_t n = params.count("n");
  const std::size_t blocks = blocks_for(n, plan::block_threads);
  auto* digests = buffers[digests_buffer].as<Digest>();
  return in_sequence({bind_kernel(device, hash_naive, blocks, plan::block_threads,
                                  buffers[text_buffer].as<unsigned char>(),
                                  buffers[offsets_buffer].as<std::uint64_t>(), n, digests),
                      bind_kernel(device, compare_naive, blocks, plan::block_threads, digests, n,
                                  buffers[relations_buffer].as<char>())});
}

Enqueue hash_compare_tuned(Device& device, const Params& params, Buffers buffers) {
  const std::size_t n = params.count("n");
  return bind_kernel(device, hash_and_compare, blocks_for(n, block_records), plan::block_threads,
                     buffers[text_buffer].as<std::uint32_t>(),
                     buffers[offsets_buffer].as<std::uint64_t>(), n,
                     buffers[digests_buffer].as<Digest>(), buffers[relations_buffer].as<char>());
}

}  // namespace gpugauge::cuda
