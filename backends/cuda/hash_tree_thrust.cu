#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/for_each.h>
#include <thrust/iterator/counting_iterator.h>

#include "bindings.hpp"
#include "workloads/hash_tree.hpp"

namespace gpugauge::cuda {
namespace {

/// One search a thread, as in Thrust's vectorised `lower_bound`. The rank becomes an answer at
/// once, while its digest is in the cache.
struct Answer {
  const Digest* sorted;
  const Digest* queries;
  std::int32_t* answers;
  std::ptrdiff_t n;

  __device__ void operator()(std::ptrdiff_t query) const {
    const Digest wanted = queries[query];
    const std::ptrdiff_t rank =
        thrust::lower_bound(thrust::seq, sorted, sorted + n, wanted) - sorted;
    const bool is_hit = rank < n && sorted[rank] == wanted;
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
    thrust::for_each_n(thrust::cuda::par_nosync.on(stream),
                       thrust::counting_iterator<std::ptrdiff_t>(0), answer.n, answer);
  };
}

}  // namespace gpugauge::cuda
