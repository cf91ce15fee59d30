#include "bindings.hpp"
#include "hash_tree.cuh"
#include "launch.cuh"

namespace gpugauge::cuda {

Enqueue hash_tree_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_tree;
  using plan::block_threads;
  const std::size_t n = params.count("n");
  const plan::Tree tree = plan::plan_tree(n);
  const std::size_t keys = std::size_t{8} * tree.nodes;
  const Buffer nodes = device.allocate(keys * sizeof(std::uint32_t));
  const auto* sorted = buffers[sorted_buffer].as<Digest>();
  const Enqueue build = bind_kernel(device, build_tree, blocks_for(keys, block_threads),
                                    block_threads, sorted, n, tree, nodes.as<std::uint32_t>());
  const Enqueue search = bind_kernel(
      device, look_up, blocks_for(n, block_threads), block_threads, sorted, n, nodes.as<uint4>(),
      tree.depth, buffers[queries_buffer].as<Digest>(), buffers[answers_buffer].as<std::int32_t>());
  return keeping(nodes, in_sequence({build, search}));
}

}  // namespace gpugauge::cuda
