#pragma once

#include <climits>

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

struct Grid {
  std::size_t blocks = 1;
  unsigned threads = 1;
  unsigned shared_bytes = 0;
};

/// A Buffer becomes the pointer that the kernel takes.
template <class Parameter, class Argument>
Parameter as_parameter(const Argument& argument) {
  if constexpr (std::is_same_v<Argument, Buffer>) {
    return static_cast<Parameter>(argument.handle.get());
  } else {
    return static_cast<Parameter>(argument);
  }
}

/// Binds a kernel's arguments, and returns the launch, which keeps the Buffers among them alive.
template <class... Parameters, class... Arguments>
Enqueue bind_kernel(const Device& device, void (*kernel)(Parameters...), Grid grid,
                    const Arguments&... arguments) {
  if (grid.blocks > INT_MAX) throw Unsupported("it takes more blocks than one launch can have");
  return [=, stream = device.stream()] {
    kernel<<<static_cast<unsigned>(grid.blocks), grid.threads, grid.shared_bytes, stream>>>(
        as_parameter<Parameters>(arguments)...);
    GPUGAUGE_CUDA(cudaGetLastError());
  };
}

/// One thread for each of `count` things. The count is the kernel's first argument.
template <class Kernel, class... Arguments>
Enqueue bind_for_each(const Device& device, Kernel kernel, std::size_t count,
                      const Arguments&... arguments) {
  constexpr unsigned threads = 256;
  return bind_kernel(device, kernel, {blocks_for(count, threads), threads}, count, arguments...);
}

}  // namespace gpugauge::cuda
