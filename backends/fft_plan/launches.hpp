#pragma once

#include <optional>
#include <vector>

#include "fft_plan/stage.hpp"
#include "workloads/fft.hpp"

/// Stages grouped into launches, for devices whose blocks can wait for each other.
namespace gpugauge::fft {

/// How a kernel's accesses use the caches.
enum class Caching {
  normal,
  once,   ///< the first to be evicted, which keeps tables and a fused launch's ring
  fresh,  ///< written by this launch, so it must pass L1 by
  /// For a convolution's tables: the last to leave L1. The compiler also reads them anew each time,
  /// where it would otherwise hold them in registers that the points need.
  lasting,
};

/// Two stages in one launch, which meet in the cache. See kernels_cu/stockham/launch_fused.cuh.
struct Fusion {
  /// The rows of each stage in one group.
  std::size_t first_rows = 1;
  std::size_t second_rows = 1;
  std::size_t groups = 1;
  std::size_t lag = 1;
  std::size_t ring_groups = 1;
};

struct Launch {
  /// One, or two if they are fused.
  std::vector<Stage> stages{};
  std::optional<Fusion> fusion{};
  Caching reading = Caching::normal;
  Caching writing = Caching::normal;
  Caching table_reading = Caching::normal;
  /// How far ahead a block prefetches, or 0.
  std::size_t prefetch_tiles = 0;

  [[nodiscard]] std::size_t threads() const;
  [[nodiscard]] std::size_t resident_blocks() const;
  [[nodiscard]] std::size_t blocks() const;
  /// What one group of a fused launch takes in the ring.
  [[nodiscard]] std::size_t group_ring_bytes() const;
};

struct Chip {
  std::size_t units = 1;
  std::size_t cache_bytes = 0;
};

std::vector<Launch> plan_launches(const Transform& transform, const Limits& limits,
                                  const Chip& chip);

}  // namespace gpugauge::fft
