#include "fft_plan/tables.hpp"

#include <cmath>
#include <cstring>

#include "fft_plan/chirp.hpp"
#include "fft_plan/roots.hpp"

namespace gpugauge::fft {
namespace {

/// A larger table would compete with shared memory for the first-level cache.
constexpr std::size_t largest_whole_table_bytes = 16U << 10U;

template <class Real, class Precise>
class TableWriter {
 public:
  explicit TableWriter(const Stage& stage) : stage_(stage), schedule_(stage.schedule) {}

  Tables write() {
    std::size_t done = 1;
    for (const std::size_t radix : schedule_.radices) {
      add_pass(done, radix);
      done *= radix;
    }
    if (stage_.parts > 1) add_part_twiddles();
    if (stage_.source == Source::packed_spectrum) add_real_twiddles(stage_.real_length / 2, 1);
    if (stage_.sink == Sink::packed_spectrum) add_real_twiddles(stage_.real_length / 4 + 1, 0.5L);
    tables_.in_weights = add_weights(stage_.in.weights);
    tables_.out_weights = add_weights(stage_.out.weights);
    if (schedule_.convolves) add_convolution();
    append(1, [](std::size_t) { return 0.0L; });  // a buffer cannot be empty
    return std::move(tables_);
  }

 private:
  /// Returns the offset of the first value, which starts a cache line.
  template <class ValueAt>
  std::size_t append(std::size_t count, ValueAt value_at) {
    const std::size_t begin_bytes = (tables_.bytes.size() + 127) / 128 * 128;
    tables_.bytes.resize(begin_bytes + count * sizeof(std::complex<Real>));
#pragma omp parallel for if (count > 32768)
    for (std::size_t i = 0; i < count; ++i) {
      const std::complex<Real> value(value_at(i));
      std::memcpy(&tables_.bytes[begin_bytes + i * sizeof(value)], &value, sizeof(value));
    }
    return begin_bytes / sizeof(std::complex<Real>);
  }

  void add_pass(std::size_t done, std::size_t radix) {
    const std::size_t halves = schedule_.convolves ? 2 : 1;
    // A convolution is short of cache and of its bandwidth, and can spare the products' rounding.
    const bool is_whole =
        !schedule_.convolves && done * radix * stage_.complex_bytes() <= largest_whole_table_bytes;
    const std::size_t step =
        is_whole ? radix : static_cast<std::size_t>(std::ceil(std::sqrt(radix)));
    const std::size_t rows = step - 1 + (radix - 1) / step;
    const std::size_t offset = append(halves * rows * done, [&](std::size_t i) {
      const std::size_t row = i / done % rows;
      const std::size_t power = row < step - 1 ? row + 1 : (row + 2 - step) * step;
      return root_of_unity((i % done * halves + i / done / rows) * power, halves * done * radix);
    });
    tables_.passes.push_back({offset, step});
  }

  void add_part_twiddles() {
    const std::size_t legs = schedule_.radices.front();
    const std::size_t butterflies = stage_.length / legs;
    // Parting two columns leaves a factor of 2.
    const long double scale = stage_.source == Source::packed_columns ? 0.5L : 1;
    tables_.part_by_butterfly = append(stage_.active_parts() * butterflies, [&](std::size_t i) {
      return scale *
             root_of_unity(i / butterflies * (i % butterflies), stage_.parts * stage_.length);
    });
    tables_.part_by_leg = append(stage_.active_parts() * legs, [&](std::size_t i) {
      return root_of_unity(i / legs * (i % legs), stage_.parts * legs);
    });
  }

  void add_real_twiddles(std::size_t count, long double scale) {
    const std::size_t n = stage_.real_length;
    tables_.real_twiddles =
        append(count, [&](std::size_t k) { return scale * root_of_unity(4 * k + n, 4 * n); });
  }

  std::size_t add_weights(Weights weights) {
    if (weights == Weights::none) return 0;
    const std::size_t length = stage_.chirp_length;
    if (weights == Weights::filter) {
      const auto filter = chirp_filter<Precise>(length, stage_.out.points);
      return append(filter.size(), [&](std::size_t k) { return filter[k]; });
    }
    return append(length, [&](std::size_t j) {
      return weights == Weights::chirp ? chirp(j, length) : std::conj(chirp(j, length));
    });
  }

  void add_convolution() {
    const std::size_t size = schedule_.size();
    tables_.chirp = append(size, [&](std::size_t j) { return chirp(j, stage_.length); });
    const auto filter = chirp_filter<Precise>(stage_.length, 2 * size);
    tables_.filter =
        append(2 * size, [&](std::size_t i) { return filter[i % size * 2 + i / size]; });
  }

  const Stage& stage_;
  const Schedule& schedule_;
  Tables tables_;
};

}  // namespace

Tables make_tables(const Stage& stage) {
  return stage.is_f64 ? TableWriter<double, long double>(stage).write()
                      : TableWriter<float, double>(stage).write();
}

}  // namespace gpugauge::fft
