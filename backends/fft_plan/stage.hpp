#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

/// A transform is a list of stages. A stage is one trip through device memory, in which each block
/// transforms a tile of lines; within the block, a pass is one layer of butterflies in registers.
namespace gpugauge::fft {

inline constexpr std::size_t warp_threads = 32;
/// A multiprocessor has four sets of registers of this size, and a warp lives in one.
inline constexpr std::size_t quarter_registers = 16384;

/// What the planner knows of a device.
struct Limits {
  std::size_t block_threads = 1024;
  /// The shared (OpenCL: local) memory of one block, and of one multiprocessor.
  std::size_t block_shared_bytes = 48U << 10U;
  std::size_t unit_shared_bytes = 96U << 10U;
  /// Whether the kernels can exchange a tile in several turns.
  bool can_split_exchange = false;
  /// On a CPU a block's threads take turns, so only the count of instructions matters.
  bool is_cpu = false;
  /// Whether stages will be fused, so that memory is not what they wait for.
  bool meets_in_cache = false;
};

/// How a stage reads point j of a row.
enum class Source {
  complex,          ///< also a real row of even length, read as half as many complex points
  real,             ///< with an imaginary part of 0
  half_spectrum,    ///< the missing bins are mirrored
  packed_spectrum,  ///< bins j and n/2 - j give the spectrum of the row packed as complex points
  packed_columns,   ///< the stage before took two real columns as one complex; this parts them
  row_pair,         ///< two real rows as one complex row
  spectrum_pair,    ///< the half spectra of two real rows as one whole spectrum
};

/// How a stage writes point k of a row. Each undoes the Source of the same name.
enum class Sink { complex, real, half_spectrum, packed_spectrum, row_pair, spectrum_pair };

/// What a point is multiplied by on its way in or out, in Bluestein's algorithm over whole stages.
enum class Weights { none, chirp, conjugate_chirp, filter };

/// One side of a stage in memory.
struct Side {
  /// The distance between rows, in the numbers (real or complex) that the side holds.
  std::size_t row_pitch = 0;
  /// Points from here on read as zero, or are not written.
  std::size_t points = 0;
  /// Every butterfly is a forward one: an inverse transform conjugates its input and its output.
  bool conjugates = false;
  Weights weights = Weights::none;
};

/// How a block does its tile.
struct Schedule {
  /// Their product is the line's length, or for a convolution at least that.
  std::vector<std::size_t> radices{};
  std::size_t line_threads = 1;
  std::size_t tile_lines = 1;
  /// Bluestein's algorithm inside the block, for a length with a large prime factor.
  bool convolves = false;
  /// A tile too large for shared memory goes through it in parts: 2 turns take its real and its
  /// imaginary parts, and 4 take each of those by halves.
  std::size_t exchange_turns = 1;
  /// Lines too short for threads to read and write side by side go through shared memory.
  bool stages_input = false;
  bool stages_output = false;
  /// What a thread needs so as not to spill, by estimate.
  std::size_t registers = 0;
  /// How many blocks should fit in a multiprocessor, which bounds a thread's registers.
  std::size_t resident_blocks = 1;
  /// The planner's estimate, in instructions a point.
  double cost = 0;

  [[nodiscard]] std::size_t size() const {
    return std::accumulate(radices.begin(), radices.end(), std::size_t{1}, std::multiplies());
  }
  [[nodiscard]] std::size_t threads() const { return line_threads * tile_lines; }
  [[nodiscard]] std::size_t warps() const { return (threads() + warp_threads - 1) / warp_threads; }

  /// The complex points that a thread holds in a pass of this radix, and in its fullest pass.
  [[nodiscard]] std::size_t points_in_pass(std::size_t radix) const {
    return (size() / radix + line_threads - 1) / line_threads * radix;
  }
  [[nodiscard]] std::size_t points_held() const {
    std::size_t most = 0;
    for (const std::size_t radix : radices) most = std::max(most, points_in_pass(radix));
    return most;
  }

  /// The registers that a thread can have, with `resident_blocks` in a multiprocessor.
  [[nodiscard]] std::size_t register_limit() const {
    const std::size_t quarter_warps = (resident_blocks * warps() + 3) / 4;
    return std::min<std::size_t>(quarter_registers / quarter_warps / warp_threads / 8 * 8, 255);
  }
};

/// One step of a Stockham transform over device memory. With part < parts, m < rest and
/// column < columns, a line reads the points (part·length + j)·rest + m of a row, twiddles them by
/// exp(-2πi·part·j / (parts·length)), transforms them, and writes (k·parts + part)·rest + m.
/// Points lie `columns` apart, which is the size of the faster axes.
struct Stage {
  bool is_f64 = false;
  std::size_t rows = 1;
  std::size_t length = 1;
  /// The product of the lengths of this axis's stages before this one, and after it.
  std::size_t parts = 1;
  std::size_t rest = 1;
  std::size_t columns = 1;

  Source source = Source::complex;
  Sink sink = Sink::complex;
  Side in{};
  Side out{};
  bool writes_decibels = false;
  /// The length of the real signal, for the sources and sinks of real transforms.
  std::size_t real_length = 0;
  /// For weights: the length that Bluestein's algorithm transforms.
  std::size_t chirp_length = 0;

  Schedule schedule{};

  [[nodiscard]] std::size_t complex_bytes() const { return is_f64 ? 16 : 8; }
  [[nodiscard]] std::size_t in_row_bytes() const {
    const bool is_real = source == Source::real || source == Source::row_pair;
    return in.row_pitch * complex_bytes() / (is_real ? 2 : 1);
  }
  [[nodiscard]] std::size_t out_row_bytes() const {
    const bool is_real = writes_decibels || sink == Sink::real || sink == Sink::row_pair;
    return out.row_pitch * complex_bytes() / (is_real ? 2 : 1);
  }
  [[nodiscard]] bool pairs_rows() const {
    return source == Source::row_pair || source == Source::spectrum_pair;
  }
  /// A real signal's upper parts only mirror the lower ones.
  [[nodiscard]] std::size_t active_parts() const {
    return sink == Sink::half_spectrum ? parts / 2 + 1 : parts;
  }
  [[nodiscard]] std::size_t lines_in(std::size_t row_count) const {
    return (pairs_rows() ? (row_count + 1) / 2 : row_count) * active_parts() * rest * columns;
  }
  [[nodiscard]] std::size_t tiles_in(std::size_t row_count) const {
    return (lines_in(row_count) + schedule.tile_lines - 1) / schedule.tile_lines;
  }

  /// Whether neighbours in memory belong to neighbouring lines, and not to one line.
  [[nodiscard]] bool reads_across() const { return rest * columns > 1; }
  [[nodiscard]] bool writes_across() const { return parts * rest * columns > 1; }
  /// Whether each bin is made from two results, k and its mirror image.
  [[nodiscard]] bool untangles() const {
    return sink == Sink::packed_spectrum || sink == Sink::spectrum_pair;
  }
};

}  // namespace gpugauge::fft
