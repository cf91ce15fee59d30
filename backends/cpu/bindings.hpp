#pragma once

#include <omp.h>

#include <cstddef>

#include "gpugauge/device.hpp"

namespace gpugauge::cpu {

Enqueue julia_openmp(Device& device, const Params& params, Buffers buffers);
Enqueue hash_compare_openssl(Device& device, const Params& params, Buffers buffers);
Enqueue hash_sort_std(Device& device, const Params& params, Buffers buffers);
Enqueue hash_tree_std(Device& device, const Params& params, Buffers buffers);
Enqueue copy_std(Device& device, const Params& params, Buffers buffers);
Enqueue settle_openmp(Device& device, const Params& params, Buffers buffers);

/// Cuts 0 … count into one slice a core, and calls `work(begin, end)` for each at once.
template <class Work>
void for_each_slice(std::size_t count, const Work& work) {
#pragma omp parallel
  {
    const auto slices = static_cast<std::size_t>(omp_get_num_threads());
    const auto slice = static_cast<std::size_t>(omp_get_thread_num());
    work(count * slice / slices, count * (slice + 1) / slices);
  }
}

}  // namespace gpugauge::cpu
