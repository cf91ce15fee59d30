#include "fft/signals.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "fft/hermitian.hpp"
#include "fft/portable_dft.hpp"
#include "fft/reference_transform.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::fft {
namespace {

/// The plane wave whose spectrum peaks at `bin`, which counts through all axes as `point` does.
Complex tone(const Transform& transform, std::size_t points, std::size_t bin, std::size_t point) {
  std::size_t phase = 0;
  for (std::size_t axis = transform.shape.size(); axis-- > 0;) {
    const std::size_t extent = transform.shape[axis];
    phase += product_modulo(bin % extent, point % extent, extent) * (points / extent);
    bin /= extent;
    point /= extent;
  }
  return unit_root(phase % points, points);
}

/// Sets each point to `sample(row, point, part)`, where part 1 is the imaginary one.
template <class Real, class Sample>
void fill(const Transform& transform, std::span<Real> values, Sample sample) {
  constexpr std::size_t piece_points = 16384;
  const std::size_t points = transform.points();
  const std::size_t all_points = transform.batch * points;
  const std::size_t parts = values.size() / all_points;
#pragma omp parallel for
  for (std::size_t first = 0; first < all_points; first += piece_points) {
    std::size_t row = first / points;
    std::size_t point = first % points;
    for (std::size_t i = first; i < std::min(all_points, first + piece_points); ++i) {
      for (std::size_t part = 0; part < parts; ++part) {
        values[i * parts + part] = static_cast<Real>(sample(row, point, part));
      }
      if (++point == points) {
        point = 0;
        ++row;
      }
    }
  }
}

/// `values` has one real number a point, or two.
template <class Real>
void fill_signal(const Transform& transform, const std::string& signal, std::uint64_t seed,
                 std::span<Real> values) {
  const std::size_t points = transform.points();
  if (signal == "random") {
    fill_uniform(Random(seed), values);
  } else if (signal == "ramp") {
    fill(transform, values, [](std::size_t /*row*/, std::size_t point, std::size_t part) {
      return part == 0 ? point : 0;
    });
  } else if (signal == "impulse") {
    fill(transform, values, [points](std::size_t /*row*/, std::size_t point, std::size_t part) {
      return part == 0 && point == std::min<std::size_t>(1, points - 1);
    });
  } else {
    fill(transform, values, [&](std::size_t row, std::size_t point, std::size_t part) {
      const Complex value = tone(transform, points, (1 + row) % points, point);
      return part == 0 ? value.real() : value.imag();
    });
  }
}

/// Transforms every line along one axis.
void transform_axis(std::span<Complex> values, std::size_t extent, std::size_t stride) {
  const PortableDft dft(extent);
  const std::size_t lines = values.size() / extent;
  const int workers = static_cast<int>(std::min<std::size_t>(omp_get_max_threads(), lines));
  const std::size_t length = dft.scratch_length();
  const HostArray<Complex> scratch(workers * length);
#pragma omp parallel for num_threads(workers)
  for (std::size_t line = 0; line < lines; ++line) {
    dft.transform(&values[line / stride * stride * extent + line % stride], stride,
                  scratch.span().subspan(omp_get_thread_num() * length, length));
  }
}

template <class Real>
void fill_spectrum(const Transform& transform, const std::string& signal, std::uint64_t seed,
                   std::span<Real> spectra) {
  const HostArray<Complex> storage(transform.batch * transform.points());
  const std::span<Complex> values = storage.span();
  // The signal is shorter than its spectrum, and borrows its place.
  fill_signal(transform, signal, seed, spectra.first(values.size()));
#pragma omp parallel for
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = spectra[i];

  std::size_t stride = transform.points();
  for (const std::size_t extent : transform.shape) transform_axis(values, extent, stride /= extent);

  const std::size_t length = transform.shape.back();
  const std::size_t kept = length / 2 + 1;
#pragma omp parallel for
  for (std::size_t bin = 0; bin < spectra.size() / 2; ++bin) {
    const Complex value = values[bin / kept * length + bin % kept];
    spectra[2 * bin] = static_cast<Real>(value.real());
    spectra[2 * bin + 1] = static_cast<Real>(value.imag());
  }
  make_hermitian(transform, spectra);
}

/// Σ|x| bounds every bin, and every partial result on the way to it.
template <class Real>
void shrink_to_fit_f16(const Transform& transform, std::span<Real> input) {
  const std::size_t row_reals = transform.input_reals();
  double largest_sum = 0;
#pragma omp parallel for reduction(max : largest_sum)
  for (std::size_t row = 0; row < transform.batch; ++row) {
    double sum = 0;
    for (const Real value : input.subspan(row * row_reals, row_reals)) sum += std::abs(value);
    largest_sum = std::max(largest_sum, sum);
  }
  // A bin of a half spectrum also stands for its mirror image.
  if (transform.kind == Kind::c2r) largest_sum *= 2;
  Real scale = 1;
  while (largest_sum * scale > 0x1p14) scale /= 2;
#pragma omp parallel for
  for (std::size_t i = 0; i < input.size(); ++i) input[i] *= scale;
}

}  // namespace

template <class Number>
void fill_uniform(const Random& random, std::span<Number> values) {
#pragma omp parallel for
  for (std::size_t i = 0; i < values.size(); ++i) {
    if constexpr (std::is_integral_v<Number>) {
      values[i] = static_cast<Number>(random.bits(i));
    } else if constexpr (std::is_same_v<Number, float>) {
      values[i] = random.unit_float(i) - 0.5F;
    } else {
      values[i] = random.unit(i) - 0.5;
    }
  }
}

template void fill_uniform(const Random&, std::span<std::int16_t>);
template void fill_uniform(const Random&, std::span<float>);
template void fill_uniform(const Random&, std::span<double>);

template <class Real>
void generate_input(const Transform& transform, const std::string& signal, std::uint64_t seed,
                    std::span<Real> input) {
  if (transform.kind == Kind::c2r) {
    fill_spectrum(transform, signal, seed, input);
  } else {
    fill_signal(transform, signal, seed, input);
  }
  if (transform.real_type() == types::f16) shrink_to_fit_f16(transform, input);
}

template void generate_input(const Transform&, const std::string&, std::uint64_t, std::span<float>);
template void generate_input(const Transform&, const std::string&, std::uint64_t,
                             std::span<double>);

std::uint64_t generate_input_bytes(const Transform& transform) {
  if (transform.kind != Kind::c2r) return 0;
  // Bluestein pads a line to less than four times its length, in each thread and in its tables.
  const std::size_t all_points = transform.batch * transform.points();
  const std::size_t longest = *std::max_element(transform.shape.begin(), transform.shape.end());
  const std::size_t lines = std::min<std::size_t>(omp_get_max_threads(), all_points / longest);
  return (all_points + 4 * longest * (lines + 2)) * sizeof(Complex);
}

}  // namespace gpugauge::fft
