#include "tables.hpp"

#include <cmath>

#include "planner.hpp"

namespace stockham {
namespace {

/// A larger table would compete with shared memory for the first-level cache.
constexpr std::size_t largest_whole_table_bytes = 16U << 10U;
/// Larger ones would be slow to make, and would have to come from device memory in every call.
constexpr std::size_t largest_part_table_bytes = 4U << 20U;

/// The twiddles of one pass, as [set][row][k]. The rows are the powers 1 to `step` - 1, then the
/// multiples of `step`; the kernel makes the other powers as products. A table small enough for the
/// cache has every power.
void add_pass(const Stage& stage, Tables& tables, const std::string& pass, std::size_t done,
              std::size_t radix) {
  const std::size_t sets = stage.schedule.algorithm->twiddle_sets;
  // A convolution is short of cache and of its bandwidth, and can spare the rounding.
  const bool is_whole = !stage.schedule.algorithm->transposes &&
                        done * radix * stage.complex_bytes() <= largest_whole_table_bytes;
  const std::size_t step = is_whole ? radix : static_cast<std::size_t>(std::ceil(std::sqrt(radix)));
  const std::size_t rows = step - 1 + (radix - 1) / step;
  tables.constants.emplace_back("TWIDDLE_STEP_" + pass, step);
  tables.append("TWIDDLE_TABLE_" + pass, sets * rows * done, [&](std::size_t i) {
    const std::size_t row = i / done % rows;
    const std::size_t power = row < step - 1 ? row + 1 : (row + 2 - step) * step;
    return root_of_unity((i % done * sets + i / done / rows) * power, sets * done * radix);
  });
}

/// The twiddles between stages, as the product of [part][butterfly] and [part][leg]. With very
/// many parts, each of those is a product in turn: of a row for one of the first parts, and a row
/// for a multiple of their count.
template <class Precise>
void add_part_twiddles(const Stage& stage, Tables& tables) {
  const std::size_t parts = stage.parts > 1 ? stage.active_parts() : 0;
  const std::size_t legs = stage.schedule.radices.front();
  const std::size_t butterflies = stage.length / legs;
  const bool is_whole =
      parts * (butterflies + legs) * stage.complex_bytes() <= largest_part_table_bytes;
  const std::size_t step = is_whole ? 1 : 256;
  const std::size_t fine_rows = is_whole ? 0 : step;
  tables.constants.emplace_back("FINE_PARTS", step);
  const auto add = [&](const std::string& name, std::size_t columns, std::size_t order,
                       Precise scale) {
    tables.append(name, (fine_rows + divide_up(parts, step)) * columns, [&](std::size_t i) {
      const std::size_t row = i / columns;
      return row < fine_rows
                 ? root_of_unity<Precise>(row * (i % columns), order)
                 : scale * root_of_unity<Precise>((row - fine_rows) * step * (i % columns), order);
    });
  };
  // Parting two columns leaves a factor of 2.
  add("PART_BY_BUTTERFLY_TABLE", butterflies, stage.parts * stage.length,
      stage.in.form == Form::packed_columns ? 0.5 : 1);
  add("PART_BY_LEG_TABLE", legs, stage.parts * legs, 1);
}

/// -i·exp(-2πi·k/n), which joins and parts the even and the odd points of a real row.
void add_real_twiddles(const Stage& stage, Tables& tables) {
  const std::size_t n = stage.real_length;
  const bool joins = stage.out.form == Form::packed_spectrum;
  const bool joins_columns = stage.in.form == Form::lower_parts;
  std::size_t count = joins ? n / 4 + 1 : 0;
  // The first of several stages makes each from one for its point and one for its line.
  const bool reads_bins = stage.in.form == Form::packed_spectrum;
  const std::size_t step = reads_bins ? stage.rest : 1;
  if (reads_bins) count = divide_up(n / 2, step);
  tables.append("REAL_OFFSET_TABLE", step > 1 ? step : 0,
                [&](std::size_t offset) { return root_of_unity(offset, n); });
  if (joins_columns) count = stage.length * stage.rest / 2 + 1;
  tables.append("REAL_TWIDDLE_TABLE", count, [&](std::size_t k) {
    return (joins ? 0.5L : 1) * root_of_unity(4 * k * step + n, 4 * n);
  });
  // An upper part is a lower one's conjugate only once both are twiddled. This makes up for that.
  tables.append("MIRROR_TABLE", joins_columns ? stage.parts : 0,
                [&](std::size_t part) { return root_of_unity(part, stage.parts); });
}

void add_weights(const Stage& stage, Tables& tables, const std::string& name, Weights weights) {
  if (weights == Weights::twiddles) {
    const auto [rows, phases] = stage.shared_axis;
    return tables.append(name, phases * rows, [rows = rows, phases = phases](std::size_t i) {
      return root_of_unity(i / rows * (i % rows), phases * rows);
    });
  }
  const std::size_t length = stage.chirp_length;
  tables.append(name, weights == Weights::none ? 0 : length, [&](std::size_t j) {
    return weights == Weights::chirp ? chirp(j, length) : std::conj(chirp(j, length));
  });
}

/// A factor for each part of a point.
void add_window(const Stage& stage, Tables& tables) {
  const std::size_t n = stage.real_length;
  const std::size_t step = stage.in.form == Form::packed_real ? 2 : 1;
  const auto hann = [n](std::size_t j) {
    return n == 1 ? 1 : std::pow(root_of_unity(j, 2 * n).imag(), 2);
  };
  tables.append("WINDOW_TABLE", stage.in.window == Window::hann ? n / step : 0,
                [&](std::size_t j) { return std::complex(hann(j * step), hann(j * step + 1)); });
}

}  // namespace

Constants append_tables(const Stage& stage, std::vector<std::byte>& bytes) {
  Tables tables(stage.computes_in_f64, bytes);
  std::size_t number = 0;
  for (const Pass& pass : passes_of(stage)) {
    add_pass(stage, tables, std::to_string(number++), pass.done / pass.faster, pass.row_legs());
  }
  tables.precisely([&]<class Precise>(Precise) { add_part_twiddles<Precise>(stage, tables); });
  add_real_twiddles(stage, tables);
  add_weights(stage, tables, "IN_WEIGHT_TABLE", stage.in.weights);
  add_weights(stage, tables, "OUT_WEIGHT_TABLE", stage.out.weights);
  add_window(stage, tables);
  stage.schedule.algorithm->add_tables(stage, tables);
  return tables.constants;
}

}  // namespace stockham
