#pragma once

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

Enqueue julia_naive(Device& device, const Params& params, Buffers buffers);
Enqueue julia_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue hash_compare_naive(Device& device, const Params& params, Buffers buffers);
Enqueue hash_compare_tuned(Device& device, const Params& params, Buffers buffers);
Prepared hash_sort_cub(Device& device, const Params& params, Buffers buffers);
Prepared hash_sort_cub_prefix(Device& device, const Params& params, Buffers buffers);
Enqueue hash_sort_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue hash_tree_thrust(Device& device, const Params& params, Buffers buffers);
Prepared hash_tree_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue copy_thrust(Device& device, const Params& params, Buffers buffers);
Enqueue copy_tuned(Device& device, const Params& params, Buffers buffers);
Enqueue settle_naive(Device& device, const Params& params, Buffers buffers);
Enqueue settle_tuned(Device& device, const Params& params, Buffers buffers);

std::string thrust_version();
std::string cub_version();

}  // namespace gpugauge::cuda
