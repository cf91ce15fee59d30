#pragma once

#include <array>
#include <cstddef>

#include "cost_weights.hpp"

namespace stockham {

/// What compiles the kernel. All but NVRTC take OpenCL C.
enum class Compiler { nvrtc, nvidia_opencl, other_opencl };

/// An estimate is a weighted sum of terms, so that scripts/fit_stockham.py can fit the weights.
using Terms = std::array<double, cost_weights.size()>;

/// What the planner knows of a device. The defaults are NVIDIA's.
struct Target {
  Compiler compiler = Compiler::nvrtc;
  std::size_t block_threads = 1024;
  /// The shared (OpenCL: local) memory of one block, and of one multiprocessor.
  std::size_t block_shared_bytes = 48U << 10U;
  std::size_t unit_shared_bytes = 96U << 10U;
  std::size_t units = 1;
  std::size_t cache_bytes = 0;
  /// A multiprocessor's share of device memory's bandwidth. OpenCL does not tell it.
  std::size_t unit_bytes_per_ns = 25;

  std::size_t warp_threads = 32;
  /// A multiprocessor has four sets of this many registers, and a warp lives in one of them.
  std::size_t quarter_registers = 16384;
  std::size_t most_thread_registers = 255;
  /// How many of those may hold points, before the compiler runs out of the others.
  std::size_t most_point_registers = 255;

  /// On a CPU a block's threads take turns, so only the count of instructions matters.
  bool is_cpu = false;
  /// Whether to exchange a tile in several turns, where it would not fit otherwise.
  bool splits_exchanges = false;
  /// Whether stages will be fused, so that memory is not what they wait for.
  bool meets_in_cache = false;

  /// Capabilities, which the language's adapter in kernel/ provides.
  bool has_cache_hints = false;
  bool has_prefetch = false;
  bool has_shuffle = false;
  /// A launch can start while the one before it ends.
  bool has_dependent_launch = false;
  /// Blocks start in the order of their numbers, so one can wait for an earlier one.
  bool has_ordered_blocks = false;
  bool has_accurate_native_log2 = false;

  Terms weights = cost_weights;
};

/// These two complete what a driver tells of a card's sizes. An architecture is 90 for sm_90.
Target nvidia_target(Compiler compiler, int architecture, Target sizes);
Target amd_target(Target sizes);

}  // namespace stockham
