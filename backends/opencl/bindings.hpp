#pragma once

#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {

Enqueue julia_naive(Device& device, const Params& params, Buffers buffers);
Enqueue julia_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue hash_compare_naive(Device& device, const Params& params, Buffers buffers);
Enqueue hash_compare_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue hash_sort_tuned(Device& device, const Params& params, Buffers buffers);
Prepared hash_tree_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue copy_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue settle_naive(Device& device, const Params& params, Buffers buffers);
Enqueue settle_tuned(Device& device, const Params& params, Buffers buffers);

}  // namespace gpugauge::opencl
