#include <cmath>
#include <cstdint>
#include <cstring>

#include "planner.hpp"

namespace stockham {
namespace {

/// A larger table would compete with shared memory for the first-level cache.
constexpr std::size_t largest_whole_table_bytes = 16U << 10U;
/// Larger ones would be slow to make, and would have to come from device memory in every call.
constexpr std::size_t largest_part_table_bytes = 4U << 20U;

template <class Real, class Precise>
class TableWriter {
 public:
  TableWriter(const Stage& stage, std::vector<std::byte>& bytes)
      : stage_(stage), schedule_(stage.schedule), bytes_(bytes) {}

  Constants write() {
    std::size_t number = 0;
    for (const Pass& pass : passes_of(stage_)) {
      add_pass(std::to_string(number++), pass.done / pass.faster, pass.radix);
    }
    add_part_twiddles();
    add_real_twiddles();
    add_weights("IN_WEIGHT_TABLE", stage_.in.weights);
    add_weights("OUT_WEIGHT_TABLE", stage_.out.weights);
    add_window();
    if (schedule_.uses_bluestein) add_bluestein();
    if (schedule_.uses_rader) add_rader();
    if (stage_.filter.use == Filtering::chirp_round_trip) {
      const auto filter = chirp_filter<Precise>(stage_.chirp_length, stage_.parts * stage_.length);
      append("FILTER_TABLE", filter.size(), [&](std::size_t k) { return filter[k]; });
    }
    return std::move(constants_);
  }

 private:
  /// Each table starts a cache line.
  template <class Value = std::complex<Real>, class ValueAt>
  void append(const std::string& name, std::size_t count, ValueAt value_at) {
    const std::size_t begin_bytes = round_up(bytes_.size(), 128);
    bytes_.resize(begin_bytes + count * sizeof(Value));
#pragma omp parallel for if (count > 32768)
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = static_cast<Value>(value_at(i));
      std::memcpy(&bytes_[begin_bytes + i * sizeof(value)], &value, sizeof(value));
    }
    constants_.emplace_back(name, begin_bytes / sizeof(std::complex<Real>));
  }

  /// The twiddles of one pass, as [half][row][k]. Bluestein's algorithm has two halves, the even
  /// bins and the odd. The rows are the powers 1 to `step` - 1, then the multiples of `step`; the
  /// kernel makes the other powers as products. A table small enough for the cache has every power.
  void add_pass(const std::string& pass, std::size_t done, std::size_t radix) {
    const std::size_t halves = schedule_.uses_bluestein ? 2 : 1;
    // A convolution is short of cache and of its bandwidth, and can spare the rounding.
    const bool is_whole = !stage_.transposes(schedule_) &&
                          done * radix * stage_.complex_bytes() <= largest_whole_table_bytes;
    const std::size_t step =
        is_whole ? radix : static_cast<std::size_t>(std::ceil(std::sqrt(radix)));
    const std::size_t rows = step - 1 + (radix - 1) / step;
    constants_.emplace_back("TWIDDLE_STEP_" + pass, step);
    append("TWIDDLE_TABLE_" + pass, halves * rows * done, [&](std::size_t i) {
      const std::size_t row = i / done % rows;
      const std::size_t power = row < step - 1 ? row + 1 : (row + 2 - step) * step;
      return root_of_unity((i % done * halves + i / done / rows) * power, halves * done * radix);
    });
  }

  /// The twiddles between stages, as the product of [part][butterfly] and [part][leg]. With very
  /// many parts, each of those is a product in turn: of a row for one of the first parts, and a row
  /// for a multiple of their count.
  void add_part_twiddles() {
    const std::size_t parts = stage_.parts > 1 ? stage_.active_parts() : 0;
    const std::size_t legs = schedule_.radices.front();
    const std::size_t butterflies = stage_.length / legs;
    const bool is_whole =
        parts * (butterflies + legs) * stage_.complex_bytes() <= largest_part_table_bytes;
    const std::size_t step = is_whole ? 1 : 256;
    const std::size_t fine_rows = is_whole ? 0 : step;
    constants_.emplace_back("FINE_PARTS", step);
    const auto add = [&](const std::string& name, std::size_t columns, std::size_t order,
                         Precise scale) {
      append(name, (fine_rows + divide_up(parts, step)) * columns, [&](std::size_t i) {
        const std::size_t row = i / columns;
        return row < fine_rows ? root_of_unity<Precise>(row * (i % columns), order)
                               : scale * root_of_unity<Precise>(
                                             (row - fine_rows) * step * (i % columns), order);
      });
    };
    // Parting two columns leaves a factor of 2.
    add("PART_BY_BUTTERFLY_TABLE", butterflies, stage_.parts * stage_.length,
        stage_.in.form == Form::packed_columns ? 0.5 : 1);
    add("PART_BY_LEG_TABLE", legs, stage_.parts * legs, 1);
  }

  /// -i·exp(-2πi·k/n), which joins and parts the even and the odd points of a real row.
  void add_real_twiddles() {
    const std::size_t n = stage_.real_length;
    const bool joins = stage_.out.form == Form::packed_spectrum;
    const bool joins_columns = stage_.in.form == Form::lower_parts;
    std::size_t count = joins ? n / 4 + 1 : 0;
    if (stage_.in.form == Form::packed_spectrum) count = n / 2;
    if (joins_columns) count = stage_.length * stage_.rest / 2 + 1;
    append("REAL_TWIDDLE_TABLE", count,
           [&](std::size_t k) { return (joins ? 0.5L : 1) * root_of_unity(4 * k + n, 4 * n); });
    // An upper part is a lower one's conjugate only once both are twiddled. This makes up for that.
    append("MIRROR_TABLE", joins_columns ? stage_.parts : 0,
           [&](std::size_t part) { return root_of_unity(part, stage_.parts); });
  }

  void add_weights(const std::string& name, Weights weights) {
    const std::size_t length = stage_.chirp_length;
    append(name, weights == Weights::none ? 0 : length, [&](std::size_t j) {
      return weights == Weights::chirp ? chirp(j, length) : std::conj(chirp(j, length));
    });
  }

  /// A factor for each part of a point.
  void add_window() {
    const std::size_t n = stage_.real_length;
    const std::size_t step = stage_.in.form == Form::packed_real ? 2 : 1;
    const auto hann = [n](std::size_t j) {
      return n == 1 ? 1 : std::pow(root_of_unity(j, 2 * n).imag(), 2);
    };
    append("WINDOW_TABLE", stage_.in.window == Window::hann ? n / step : 0,
           [&](std::size_t j) { return std::complex(hann(j * step), hann(j * step + 1)); });
  }

  /// The chirp as [j], and its filter as [half][k].
  void add_bluestein() {
    const std::size_t size = schedule_.size();
    append("CHIRP_TABLE", size, [&](std::size_t j) { return chirp(j, stage_.length); });
    const auto filter = chirp_filter<Precise>(stage_.length, 2 * size);
    append("FILTER_TABLE", 2 * size,
           [&](std::size_t i) { return filter[i % size * 2 + i / size]; });
  }

  /// The order is there twice, or a compiler would keep it in registers from reading to writing.
  void add_rader() {
    const std::vector<std::size_t> order = generator_powers(stage_.length);
    append<std::uint16_t>("ORDER_TABLE", 2 * order.size(),
                          [&](std::size_t i) { return order[i % order.size()]; });
    const auto filter = rader_filter<Precise>(order);
    append("FILTER_TABLE", filter.size(), [&](std::size_t k) { return filter[k]; });
  }

  const Stage& stage_;
  const Schedule& schedule_;
  std::vector<std::byte>& bytes_;
  Constants constants_;
};

}  // namespace

Constants append_tables(const Stage& stage, std::vector<std::byte>& tables) {
  return stage.computes_in_f64 ? TableWriter<double, long double>(stage, tables).write()
                               : TableWriter<float, double>(stage, tables).write();
}

}  // namespace stockham
