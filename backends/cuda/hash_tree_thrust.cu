#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/tabulate_output_iterator.h>

#include "bindings.hpp"
#include "workloads/hash_tree.hpp"

namespace gpugauge::cuda {
namespace {

/// Turns each lower bound into an answer as Thrust writes it, while its digest is in the cache.
struct Answer {
  const Digest* sorted;
  const Digest* queries;
  std::int32_t* answers;
  std::ptrdiff_t n;

  __host__ __device__ void operator()(std::ptrdiff_t query, std::ptrdiff_t rank) const {
    const bool is_hit = rank < n && sorted[rank] == queries[query];
    answers[query] = is_hit ? static_cast<std::int32_t>(rank) : hash_tree::absent;
  }
};

}  // namespace

/// A sorted array is a balanced tree already, so there is nothing to build.
Enqueue hash_tree_thrust(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_tree;
  const Answer answer{buffers[sorted_buffer].as<Digest>(), buffers[queries_buffer].as<Digest>(),
                      buffers[answers_buffer].as<std::int32_t>(), params.integer("n")};
  return [answer, stream = device.stream()] {
    thrust::lower_bound(thrust::cuda::par_nosync.on(stream), answer.sorted,
                        answer.sorted + answer.n, answer.queries, answer.queries + answer.n,
                        thrust::make_tabulate_output_iterator(answer));
  };
}

}  // namespace gpugauge::cuda
