#include "workloads/hash_tree.hpp"

#include "bindings.hpp"
#include "common/tiles.hpp"
#include "embedded/digest_cl.hpp"
#include "embedded/hash_tree_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {

Prepared hash_tree_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_tree;
  const Program program(device, {embedded::digest_cl, embedded::hash_tree_cl},
                        {{"LEAF_DIGESTS", plan::leaf_digests}, {"ABSENT", absent}});
  const auto n = static_cast<cl_uint>(params.count("n"));
  const plan::Tree tree = plan::plan_tree(n);
  const std::size_t keys = std::size_t{8} * tree.nodes;
  const Buffer nodes = device.allocate(keys * sizeof(cl_uint));
  Prepared prepared =
      in_sequence({program.bind_items("build_tree", keys, buffers[sorted_buffer], n, tree.depth,
                                      tree.nodes, nodes),
                   program.bind_items("look_up", n, buffers[sorted_buffer], n, tree.depth, nodes,
                                      buffers[queries_buffer], buffers[answers_buffer])});
  prepared.plan = "a tree of depth " + std::to_string(tree.depth);
  prepared.scratch_bytes = nodes.size_bytes;
  return prepared;
}

}  // namespace gpugauge::opencl
