#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

struct Grid {
  std::size_t blocks = 1;
  std::size_t threads = 1;
  std::size_t shared_bytes = 0;
  /// `gridDim.y`.
  std::size_t rows = 1;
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

/// Binds the arguments (Buffers, pointers, values) once, and returns the launch, which keeps the
/// Buffers alive. Throws Unsupported for a grid that the device cannot launch.
template <class... Parameters, class... Arguments>
Enqueue bind_kernel(const Device& device, void (*kernel)(Parameters...), Grid grid,
                    const Arguments&... arguments) {
  // The same on every GPU that CUDA supports.
  constexpr std::size_t most_blocks = 0x7FFFFFFF;
  constexpr std::size_t most_rows = 0xFFFF;
  if (grid.blocks > most_blocks || grid.rows > most_rows) {
    throw Unsupported("it takes more blocks than one launch can have");
  }
  return [=, stream = device.stream()] {
    kernel<<<dim3(grid.blocks, grid.rows), grid.threads, grid.shared_bytes, stream>>>(
        as_parameter<Parameters>(arguments)...);
    GPUGAUGE_CUDA(cudaGetLastError());
  };
}

/// One thread for each of `count` things. The count is the kernel's first argument.
template <class Kernel, class... Arguments>
Enqueue bind_for_each(const Device& device, Kernel kernel, std::size_t count,
                      const Arguments&... arguments) {
  constexpr std::size_t threads = 256;
  return bind_kernel(device, kernel, {blocks_for(count, threads), threads}, count, arguments...);
}

/// Keeps scratch space alive for work that holds only pointers into it.
template <class Scratch>
Enqueue keeping(Scratch scratch, Enqueue work) {
  return [scratch = std::move(scratch), work = std::move(work)] { work(); };
}

}  // namespace gpugauge::cuda
