#include "bindings.hpp"
#include "gpugauge/cuda_launch.cuh"
#include "hash_tree.cuh"

namespace gpugauge::cuda {

Prepared hash_tree_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_tree;
  using plan::block_threads;
  const std::size_t n = params.count("n");
  const plan::Tree tree = plan::plan_tree(n);
  const std::size_t keys = std::size_t{8} * tree.nodes;
  const Buffer nodes = device.allocate(keys * sizeof(std::uint32_t));
  Prepared prepared =
      in_sequence({bind_kernel(device, build_tree, {blocks_for(keys, block_threads), block_threads},
                               buffers[sorted_buffer], n, tree, nodes),
                   bind_kernel(device, look_up, {blocks_for(n, block_threads), block_threads},
                               buffers[sorted_buffer], n, nodes, tree.depth,
                               buffers[queries_buffer], buffers[answers_buffer])});
  prepared.plan = "a tree of depth " + std::to_string(tree.depth);
  prepared.scratch_bytes = nodes.size_bytes;
  return prepared;
}

}  // namespace gpugauge::cuda
