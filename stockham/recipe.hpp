#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "stage.hpp"

namespace stockham {

/// How a kernel's accesses use the caches, on a device that has cache hints.
enum class Caching {
  normal,
  once,      ///< the first to be evicted, which keeps tables and what lies between stages
  fresh,     ///< written by this launch, so it must pass L1 by
  coherent,  ///< as `normal`, without the promise that nothing writes it meanwhile
};

/// How the stages of one launch meet in the cache. See kernel/fusion.cl.
struct Fusion {
  std::size_t group_units = 1;
  std::size_t groups = 1;
  std::size_t lag = 1;
  std::size_t ring_groups = 1;
};

/// The arrays of a run.
struct Role {
  enum : std::size_t { input, output, filter, scratch };
};
inline constexpr std::array role_names{"input", "output", "filter", "scratch space"};

/// Where a launch reads or writes.
struct Place {
  std::size_t role = Role::input;
  std::size_t offset_bytes = 0;
  bool operator==(const Place&) const = default;
};

struct Launch {
  std::vector<Stage> stages{};
  std::optional<Fusion> fusion{};
  Place from{};
  Place to{};
  Caching reading = Caching::normal;
  Caching writing = Caching::normal;
  /// Tables that a block reads twice are the last to leave L1. The compiler also reads them anew,
  /// where it would otherwise hold them in registers that the points need.
  bool keeps_tables = false;
  /// How far ahead a block prefetches, or 0.
  std::size_t prefetch_tiles = 0;
  /// Where the launch is so short that waiting for a table from device memory would show.
  bool prefetches_tables = false;
  /// Its blocks begin with what the launch before has touched last, which is still in L2.
  bool is_reversed = false;
  /// Dependent launch: it starts before the one before has ended, and lets the next do so.
  bool starts_early = false;
  bool lets_next_start = false;

  [[nodiscard]] std::size_t threads() const;
  [[nodiscard]] std::size_t resident_blocks() const;
  [[nodiscard]] std::size_t blocks() const;
  /// Stages of different axes have rows of different sizes. A unit is the longest of those.
  [[nodiscard]] std::size_t units() const;

  /// For a fused launch: a stage's rows and tiles in one group, and what it writes for one.
  [[nodiscard]] std::size_t group_rows(std::size_t stage) const;
  [[nodiscard]] std::size_t group_tiles(std::size_t stage) const;
  [[nodiscard]] std::size_t group_bytes(std::size_t stage) const;
  /// Where the ring after a stage begins. In place of the last ring come the counts of progress.
  [[nodiscard]] std::size_t ring_offset_bytes(std::size_t stage) const;
  [[nodiscard]] std::size_t progress_bytes() const;
  [[nodiscard]] std::size_t scratch_bytes() const;
};

/// What a run must bring as one of its buffers.
struct Need {
  std::size_t bytes = 0;
  std::size_t alignment_bytes = 1;
};

/// A whole plan, before it is compiled. The rings of fused launches begin the scratch space.
struct Recipe {
  std::vector<Launch> launches{};
  bool is_in_place = false;
  /// By `Role`.
  std::array<Need, role_names.size()> needs{};

  [[nodiscard]] std::size_t scratch_bytes() const { return needs[Role::scratch].bytes; }
};

/// Whether they have the same launches of the same stages, with the same algorithms, radices and
/// tiles. Nearly all else follows from those, so timing both would teach nothing.
bool have_same_choices(const Recipe& first, const Recipe& second);

/// For people to read.
std::string describe(const Recipe& recipe);

}  // namespace stockham
