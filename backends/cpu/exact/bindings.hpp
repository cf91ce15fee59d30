#pragma once

#include "gpugauge/device.hpp"

namespace gpugauge::cpu {

Enqueue julia_openmp(Device& device, const Params& params, Buffers buffers);
Enqueue hash_compare_openssl(Device& device, const Params& params, Buffers buffers);
Enqueue hash_sort_std(Device& device, const Params& params, Buffers buffers);
Enqueue hash_tree_std(Device& device, const Params& params, Buffers buffers);
Enqueue copy_std(Device& device, const Params& params, Buffers buffers);
Enqueue settle_openmp(Device& device, const Params& params, Buffers buffers);

}  // namespace gpugauge::cpu
