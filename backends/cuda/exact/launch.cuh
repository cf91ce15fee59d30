#pragma once

#include <type_traits>

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

/// Binds a kernel's arguments once, and returns the launch.
template <class... Parameters>
Enqueue bind_kernel(const Device& device, void (*kernel)(Parameters...), dim3 blocks,
                    unsigned threads, std::type_identity_t<Parameters>... arguments) {
  return [=, stream = device.stream()] {
    kernel<<<blocks, threads, 0, stream>>>(arguments...);
    GPUGAUGE_CUDA(cudaGetLastError());
  };
}

/// Keeps scratch space alive for as long as the work that points into it.
template <class Scratch>
Enqueue keeping(Scratch scratch, Enqueue work) {
  return [scratch = std::move(scratch), work = std::move(work)] { work(); };
}

}  // namespace gpugauge::cuda
