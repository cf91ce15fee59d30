#include "target.hpp"

namespace stockham {

Target nvidia_target(Compiler compiler, int architecture, Target sizes) {
  Target target = sizes;
  target.compiler = compiler;
  target.has_prefetch = true;
  target.has_cache_hints = architecture >= 70;
  if (compiler == Compiler::nvrtc) {
    target.has_shuffle = true;
    target.has_dependent_launch = architecture >= 90;
    target.has_ordered_blocks = architecture >= 70;
    return target;
  }
  target.splits_exchanges = target.has_accurate_native_log2 = true;
  // The driver gives a work-group only part of the local memory, and reports the first-level
  // caches. Recent cards have at least this much of L2.
  target.unit_shared_bytes = 4 * sizes.block_shared_bytes;
  target.cache_bytes = sizes.units * (256U << 10U);
  return target;
}

Target amd_target(Target sizes) {
  Target target = sizes;
  target.compiler = Compiler::other_opencl;
  target.splits_exchanges = true;
  // The least of each family: RDNA's wavefronts have 32 lanes, and those of GCN and CDNA 64.
  const bool is_rdna = sizes.warp_threads == 32;
  target.unit_shared_bytes = sizes.block_shared_bytes * (is_rdna ? 2 : 1);
  target.quarter_registers = sizes.warp_threads * (is_rdna ? 1024 : 256);
  target.most_thread_registers = 256;
  // LLVM fills as many again with addresses and twiddles.
  target.most_point_registers = 120;
  return target;
}

}  // namespace stockham
