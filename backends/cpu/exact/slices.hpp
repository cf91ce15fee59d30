#pragma once

#include <omp.h>

#include <cstddef>

namespace gpugauge::cpu {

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
