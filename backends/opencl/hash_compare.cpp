#include "workloads/hash_compare.hpp"

#include "bindings.hpp"
#include "embedded/digest_cl.hpp"
#include "embedded/hash_compare_cl.hpp"
#include "embedded/md5_cl.hpp"
#include "program.hpp"

namespace gpugauge::opencl {
namespace {

Program build_hash_compare(Device& device) {
  return {device,
          {embedded::digest_cl, embedded::md5_cl, embedded::hash_compare_cl},
          {{"NO_PREVIOUS", hash_compare::no_previous}}};
}

}  // namespace

Enqueue hash_compare_naive(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_compare;
  const cl_ulong n = params.count("n");
  const Program program = build_hash_compare(device);
  return in_sequence({program.bind_items("hash_naive", n, buffers[text_buffer],
                                         buffers[offsets_buffer], n, buffers[digests_buffer]),
                      program.bind_items("compare_naive", n, buffers[digests_buffer], n,
                                         buffers[relations_buffer])});
}

Enqueue hash_compare_tuned(Device& device, const Params& params, Buffers buffers) {
  using namespace hash_compare;
  const cl_ulong n = params.count("n");
  const Program program = build_hash_compare(device);
  return program.bind_groups("hash_and_compare", blocks_for(n, program.group() - 1),
                             buffers[text_buffer], buffers[offsets_buffer], n,
                             buffers[digests_buffer], buffers[relations_buffer]);
}

}  // namespace gpugauge::opencl
