#include "fft/input_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "fft/check.hpp"
#include "fft/hermitian.hpp"
#include "fft/npy_file.hpp"
#include "gpugauge/random.hpp"

namespace gpugauge::fft {
namespace {

using Shape = std::vector<std::size_t>;

/// Opens the file for `action`, and puts its name on whatever is wrong with it.
template <class Action>
auto with_file(const std::filesystem::path& path, const Action& action) {
  try {
    return action(NpyFile(path));
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("cannot use {}: {}", path.string(), error.what()));
  }
}

std::size_t rows_of(const NpyHeader& header) {
  return header.shape.size() == 1 ? 1 : header.shape.front();
}

Shape row_shape_of(const NpyHeader& header) {
  return {header.shape.begin() + (header.shape.size() == 1 ? 0 : 1), header.shape.end()};
}

std::string shape_text(const Shape& shape) {
  std::string text;
  for (const std::size_t extent : shape) text += fmt::format("x{}", extent);
  return text.substr(1);
}

/// The shape of the real signals that have half spectra of this shape.
Shape signal_shape(Shape spectrum, bool odd) {
  spectrum.back() = 2 * (spectrum.back() - 1) + (odd ? 1 : 0);
  return spectrum;
}

/// A hash of the values, which must all be finite.
std::string digest_of(const NpyFile& file) {
  const NpyHeader& header = file.header();
  const std::size_t reals = header.reals();
  if (reals == 0) throw BadInput("the array is empty");
  if (header.shape.empty() || header.shape.size() > 4) {
    throw BadInput(fmt::format(
        "the array has {} dimensions; its shape must be (n,), (batch, n), (batch, H, W) or "
        "(batch, D, H, W)",
        header.shape.size()));
  }
  std::uint64_t hash = 0;
  std::size_t first_bad = reals;
#pragma omp parallel for reduction(+ : hash) reduction(min : first_bad)
  for (std::size_t i = 0; i < reals; ++i) {
    const double value = file.real_at(i);
    hash += Random(std::bit_cast<std::uint64_t>(value)).bits(i);
    if (!std::isfinite(value)) first_bad = std::min(first_bad, i);
  }
  if (first_bad < reals) {
    const std::size_t row_reals = reals / rows_of(header);
    throw BadInput(fmt::format(
        "row {}, index {} is {}, which would spread over the whole transform; replace such values",
        first_bad / row_reals, first_bad % row_reals / (header.is_complex ? 2 : 1),
        std::isnan(file.real_at(first_bad)) ? "NaN" : "infinite"));
  }
  return fmt::format("{:08x}", hash >> 32U);
}

void require_matching_layout(const NpyHeader& header, const Transform& transform) {
  const bool takes_complex = transform.is_complex() || transform.is_inverse();
  if (header.is_complex && !takes_complex) {
    throw BadInput(
        "it holds complex numbers, which suit kind=c2c, c2c-inverse or c2r; for r2c and power, "
        "save array.real instead");
  }
  if (!header.is_complex && takes_complex) {
    throw BadInput(fmt::format(
        "it holds real numbers, which suit kind=r2c or power; for the other kinds, save "
        "array.astype(numpy.{}) instead",
        header.is_f64 ? "complex128" : "complex64"));
  }
  const Shape row = row_shape_of(header);
  if (transform.kind == Kind::c2r && row != transform.spectrum_shape()) {
    throw BadInput(fmt::format(
        "as half spectra, its rows belong to signals of n={} or n={}, not n={}; choose with --set",
        shape_text(signal_shape(row, false)), shape_text(signal_shape(row, true)),
        shape_text(transform.shape)));
  }
  if (transform.kind != Kind::c2r && row != transform.shape) {
    throw BadInput(
        fmt::format("its rows have n={}, not n={}", shape_text(row), shape_text(transform.shape)));
  }
}

/// Σ|x| over a row. It bounds every bin of the row's transform.
long double row_sum(const NpyFile& file, std::size_t row, std::size_t row_reals) {
  long double sum = 0;
  for (std::size_t i = 0; i < row_reals; ++i) sum += std::abs(file.real_at(row * row_reals + i));
  return sum;
}

/// The first row for which `is_bad` holds, or the batch.
template <class Predicate>
std::size_t first_row_where(const Transform& transform, const Predicate& is_bad) {
  std::size_t first = transform.batch;
#pragma omp parallel for reduction(min : first)
  for (std::size_t row = 0; row < transform.batch; ++row) {
    if (row < first && is_bad(row)) first = row;
  }
  return first;
}

/// Outside the type's range every implementation would be called wrong, for the data's fault.
template <class Real>
void require_within_range(const NpyFile& file, const Transform& transform) {
  const long double largest = std::numeric_limits<Real>::max();
  const bool squared = transform.kind == Kind::power;
  const std::size_t row_reals = transform.input_reals();
  // The real transforms pass through values of twice their result.
  const long double most = squared ? std::sqrt(largest) / 2 : largest / 2;
  const long double least =
      squared ? 0 : static_cast<long double>(std::numeric_limits<Real>::min()) * row_reals;
  const std::size_t row = first_row_where(transform, [&](std::size_t candidate) {
    const long double sum = row_sum(file, candidate, row_reals);
    return sum > most || (sum != 0 && sum < least);
  });
  if (row == transform.batch) return;
  throw BadInput(fmt::format("the values of row {} are so {} {}; scale them{}", row,
                             row_sum(file, row, row_reals) > most
                                 ? "large that their transform can overflow"
                                 : "small that their transform underflows",
                             transform.is_f64 ? "float64" : "float32",
                             transform.is_f64 ? "" : ", or save them in double"));
}

/// The first row that is further from a real signal's spectrum than rounding explains, or the
/// batch.
std::size_t first_unreal_row(const NpyFile& file, const Transform& transform) {
  const auto pairs = conjugate_bins(transform);
  const std::size_t row_reals = transform.input_reals();
  const double tolerance = 32 * error_unit(transform);
  return first_row_where(transform, [&](std::size_t row) {
    const auto at = [&](std::size_t i) { return file.real_at(row * row_reals + i); };
    double peak = 0;
    for (std::size_t i = 0; i < row_reals; ++i) peak = std::max(peak, std::abs(at(i)));
    return std::any_of(pairs.begin(), pairs.end(), [&](const auto& pair) {
      return std::hypot(at(2 * pair.first) - at(2 * pair.second),
                        at(2 * pair.first + 1) + at(2 * pair.second + 1)) > tolerance * peak;
    });
  });
}

void require_real_spectra(const NpyFile& file, const Transform& transform) {
  const std::size_t row = first_unreal_row(file, transform);
  if (row == transform.batch) return;
  Transform odd = transform;
  odd.shape = signal_shape(transform.spectrum_shape(), true);
  throw BadInput(fmt::format(
      "row {} is not the spectrum of a real signal of n={}, as numpy.fft.rfftn makes it; {}", row,
      shape_text(transform.shape),
      first_unreal_row(file, odd) == odd.batch ? "use --set n=" + shape_text(odd.shape)
                                               : "for any other spectrum use kind=c2c-inverse"));
}

}  // namespace

InputDescription inspect_input(const std::filesystem::path& path) {
  return with_file(path, [](const NpyFile& file) {
    const NpyHeader& header = file.header();
    InputDescription description{.digest = digest_of(file)};
    description.fixed = {{"batch", static_cast<std::int64_t>(rows_of(header))},
                         {"type", header.is_f64 ? "f64" : "f32"}};
    description.defaults = {{"kind", header.is_complex ? "c2c" : "r2c"}};
    // Half spectra do not tell their signal's length.
    (header.is_complex ? description.defaults : description.fixed)
        .set("n", shape_text(row_shape_of(header)));
    return description;
  });
}

void require_suitable_input(const ProblemSpec& spec) {
  const Transform transform = transform_of(spec.params);
  with_file(spec.input, [&](const NpyFile& file) {
    const NpyHeader& header = file.header();
    if (digest_of(file) != spec.params.text("input") || rows_of(header) != transform.batch ||
        header.is_f64 != transform.is_f64) {
      throw BadInput("it has changed since the run began");
    }
    require_matching_layout(header, transform);
    (header.is_f64 ? require_within_range<double> : require_within_range<float>)(file, transform);
    if (transform.kind == Kind::c2r) require_real_spectra(file, transform);
  });
}

template <class Real>
void read_input(const ProblemSpec& spec, std::span<Real> input) {
  with_file(spec.input, [&](const NpyFile& file) {
    if (file.header().reals() != input.size()) throw BadInput("it has changed since the run began");
#pragma omp parallel for
    for (std::size_t i = 0; i < input.size(); ++i) input[i] = static_cast<Real>(file.real_at(i));
  });
  const Transform transform = transform_of(spec.params);
  if (transform.kind == Kind::c2r) make_hermitian(transform, input);
}

template void read_input(const ProblemSpec&, std::span<float>);
template void read_input(const ProblemSpec&, std::span<double>);

}  // namespace gpugauge::fft
