#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <vector>

#include "numbers.hpp"
#include "stockham.hpp"
#include "target.hpp"

/// A transform is a list of stages. A stage reads and writes device memory once, and each of its
/// blocks transforms a tile of lines; within the block, a pass is one layer of butterflies in
/// registers. A launch runs one stage, or several that are fused.
namespace stockham {

/// How the numbers of a row in memory relate to the complex points that a stage transforms.
enum class Form {
  whole,
  real,             ///< the imaginary parts are 0, and left out
  packed_real,      ///< two neighbouring reals are one point
  half_spectrum,    ///< the bins that mirror others are left out
  packed_spectrum,  ///< the half spectrum of a row that is transformed as `packed_real`
  packed_columns,   ///< the stage before took two real columns as one complex; this parts them
  lower_parts,      ///< within a real convolution, the parts that mirror others are left out
  row_pair,         ///< two real rows are one complex row
  spectrum_pair,    ///< the half spectra of such a pair
};

/// How many of so many parts `Form::lower_parts` holds. A few spare ones fill the last sector.
inline std::size_t lower_parts_of(std::size_t parts) {
  return std::min(parts, round_up(parts / 2 + 1, 4));
}

/// What a point is multiplied by on its way in or out: the chirps of Bluestein's algorithm over
/// whole stages, or the twiddles between the two shares of a `SharedAxis`.
enum class Weights { none, chirp, conjugate_chirp, twiddles };

/// How a stage multiplies a spectrum by a filter.
enum class Filtering {
  none,
  on_reading,  ///< by the caller's, in the first stage of an inverse transform
  /// By the caller's, between the last stage of a transform and the first of its inverse, which
  /// are then one stage.
  round_trip,
  chirp_round_trip,  ///< likewise, by the filter of Bluestein's algorithm
};

std::size_t bytes_of(Type type);

/// Strides count the numbers, real or complex, that an array holds.
struct Dimension {
  std::size_t extent = 1;
  std::size_t stride = 1;
  bool operator==(const Dimension&) const = default;
};
using Dimensions = std::vector<Dimension>;

struct Filter {
  Filtering use = Filtering::none;
  Type type = Type::f32;
  /// It includes what normalises the convolution.
  long double scale = 1;
  /// As in a `View`. Lines share a filter where a stride is 0.
  Dimensions rows{{1, 0}};
  std::size_t stride = 1;
  Dimensions columns{{1, 0}};
};

/// Which two real rows go through one complex transform: neighbours in a group of rows that lie
/// `distance` apart. A convolution can pair only rows that share a filter.
struct Pairing {
  /// 0 stands for all the rows.
  std::size_t group_rows = 0;
  std::size_t distance = 1;

  [[nodiscard]] std::size_t pairs_in(std::size_t rows) const {
    return group_rows == 0 ? divide_up(rows, 2) : rows / group_rows * divide_up(group_rows, 2);
  }
};

/// A stage's input or output, as it lies in memory.
struct View {
  Type type = Type::f32;
  bool is_real = false;
  /// The axes slower than the transformed one, its own stride, and the faster axes.
  Dimensions rows{};
  std::size_t stride = 1;
  Dimensions columns{};
  Form form = Form::whole;
  /// Points from here on read as zero, or are not written.
  std::size_t points = 0;
  /// Every butterfly is a forward one: an inverse transform conjugates its input and its output.
  bool conjugates = false;
  Weights weights = Weights::none;
  Window window = Window::none;
  /// Set where the array ends before the transform does: its numbers along the axis.
  std::optional<std::size_t> extent{};
  /// Whether a real array begins where a complex number could.
  bool is_aligned = true;
  /// What multiplies the numbers that are written.
  double scale = 1;

  [[nodiscard]] std::size_t number_bytes() const { return bytes_of(type) * (is_real ? 1 : 2); }
  [[nodiscard]] std::size_t point_bytes() const {
    return number_bytes() * (form == Form::packed_real || form == Form::row_pair ? 2 : 1);
  }
  [[nodiscard]] std::size_t row_bytes() const { return rows.back().stride * number_bytes(); }
};

/// The second fastest axis, where a stage of planes has taken only a factor of its length. Each
/// plane is then every `phases`-th row, and the stage that has the other factor combines those
/// planes.
struct SharedAxis {
  std::size_t plane_rows = 1;
  std::size_t phases = 1;
};

struct Algorithm;

/// How a block does its tile.
struct Schedule {
  const Algorithm* algorithm = nullptr;
  /// Their product is the length that the algorithm asks for. A plane's go along its rows first.
  std::vector<std::size_t> radices{};
  std::size_t line_threads = 1;
  std::size_t tile_lines = 1;
  /// A tile too large for shared memory goes through it in parts: 2 turns take its real and its
  /// imaginary parts, and 4 take each of those by halves.
  std::size_t exchange_turns = 1;
  /// Lines too short for threads to read and write side by side go through shared memory.
  bool stages_input = false;
  bool stages_output = false;
  /// Neighbouring threads read half each of the packed columns that both need, and swap them.
  bool shares_column_reads = false;
  /// Beside the points of its fullest pass, a thread holds these: slots of the same array, points
  /// that wait in another, and registers for addresses and the like.
  std::size_t spare_slots = 0;
  std::size_t waiting_points = 0;
  std::size_t other_registers = 24;
  /// What a thread needs so as not to spill, by estimate.
  std::size_t registers = 0;
  /// How many blocks should fit in a multiprocessor, which bounds a thread's registers.
  std::size_t resident_blocks = 1;
  /// See `SharedLayout`. Only the cheapest schedules have theirs counted.
  double bank_conflicts = 0;
  /// The planner's estimate for the whole stage.
  double cost_ns = 0;

  [[nodiscard]] std::size_t size() const { return product(radices); }
  [[nodiscard]] std::size_t threads() const { return line_threads * tile_lines; }
  [[nodiscard]] std::size_t warps(const Target& target) const {
    return divide_up(threads(), target.warp_threads);
  }

  /// The complex points that a thread holds in a pass of this radix, and in its fullest pass.
  [[nodiscard]] std::size_t points_in_pass(std::size_t radix) const {
    return divide_up(size() / radix, line_threads) * radix;
  }
  [[nodiscard]] std::size_t points_held() const {
    std::size_t most = 0;
    for (const std::size_t radix : radices) most = std::max(most, points_in_pass(radix));
    return most;
  }

  /// The registers that a thread can have, with `resident_blocks` in a multiprocessor.
  [[nodiscard]] std::size_t register_limit(const Target& target) const {
    const std::size_t quarter_warps = divide_up(resident_blocks * warps(target), 4);
    return std::min(target.quarter_registers / quarter_warps / target.warp_threads / 8 * 8,
                    target.most_thread_registers);
  }
};

/// One step of a Stockham transform over device memory. With part < parts and m < rest, a line
/// reads the points (part·length + j)·rest + m of one row and column, twiddles them by
/// exp(-2πi·part·j / (parts·length)), transforms them, and writes (k·parts + part)·rest + m.
struct Stage {
  bool computes_in_f64 = false;
  std::size_t rows = 1;
  std::size_t length = 1;
  /// The product of the lengths of this axis's stages before this one, and after it.
  std::size_t parts = 1;
  std::size_t rest = 1;
  std::size_t columns = 1;
  /// Above 1, a line is a plane of this many rows, and the stage transforms both of its axes.
  std::size_t plane_rows = 1;
  SharedAxis shared_axis{};
  /// Above 1, a line is two axes, of which the faster has this length.
  std::size_t inner_length = 1;

  View in{};
  View out{};
  bool writes_decibels = false;
  Filter filter{};
  Pairing pairing{};
  /// The length of the real signal, for the forms of real transforms.
  std::size_t real_length = 0;
  /// For weights: the length that Bluestein's algorithm transforms.
  std::size_t chirp_length = 0;

  Schedule schedule{};

  [[nodiscard]] std::size_t complex_bytes() const { return computes_in_f64 ? 16 : 8; }
  [[nodiscard]] std::size_t line_points() const { return length * plane_rows; }
  [[nodiscard]] bool pairs_rows() const {
    return in.form == Form::row_pair || in.form == Form::spectrum_pair;
  }
  [[nodiscard]] bool is_round_trip() const {
    return filter.use == Filtering::round_trip || filter.use == Filtering::chirp_round_trip;
  }
  /// A real signal's upper parts only mirror the lower ones.
  [[nodiscard]] std::size_t active_parts() const {
    if (out.form == Form::lower_parts) return lower_parts_of(parts);
    return out.form == Form::half_spectrum ? parts / 2 + 1 : parts;
  }
  [[nodiscard]] std::size_t lines_in(std::size_t row_count) const {
    return (pairs_rows() ? pairing.pairs_in(row_count) : divide_up(row_count, plane_rows)) *
           active_parts() * rest * columns;
  }
  [[nodiscard]] std::size_t tiles_in(std::size_t row_count) const {
    return divide_up(lines_in(row_count), schedule.tile_lines);
  }
  /// For estimates: it counts a point for each that the stage transforms, whatever is cropped.
  [[nodiscard]] std::size_t written_bytes() const {
    return lines_in(rows) * line_points() * out.point_bytes();
  }
  [[nodiscard]] double share_of_cache(const Target& target) const {
    return ratio(written_bytes(), std::max<std::size_t>(target.cache_bytes, 1));
  }

  /// Whether neighbours in memory belong to neighbouring lines, and not to one line.
  [[nodiscard]] bool reads_across() const { return rest * columns > 1; }
  [[nodiscard]] bool writes_across() const { return parts * rest * columns > 1; }
  /// Whether each bin is made from two results, k and its mirror image.
  [[nodiscard]] bool untangles() const {
    return out.form == Form::packed_spectrum || out.form == Form::spectrum_pair;
  }
};

}  // namespace stockham
