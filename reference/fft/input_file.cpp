#include "fft/input_file.hpp"

#include <fmt/core.h>

#include <cmath>
#include <optional>

#include "fft/check.hpp"
#include "fft/hermitian.hpp"
#include "fft/npy_file.hpp"
#include "fft/storage.hpp"

namespace gpugauge::fft {
namespace {

using Shape = std::vector<std::size_t>;

template <class Action>
auto with_file(const std::filesystem::path& path, const Action& action) {
  return naming_file(path, [&] {
    const NpyFile file(path);
    const ElementType& type = file.header().type;
    if (!type.is_float() || type == types::f16) {
      throw BadInput(fmt::format(
          "it holds {}, not float32, float64, complex64 or complex128; save "
          "array.astype(numpy.float32) instead{}",
          numpy_name(type), type.is_float() ? ", and run that with --set type=f16" : ""));
    }
    return action(file);
  });
}

bool holds_doubles(const NpyHeader& header) { return header.type.number_bytes == sizeof(double); }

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
    hash += hash_term(i, value);
    if (!std::isfinite(value)) first_bad = std::min(first_bad, i);
  }
  if (first_bad < reals) {
    const std::size_t row_reals = reals / rows_of(header);
    throw BadInput(fmt::format(
        "row {}, index {} is {}, which would spread over the whole transform; replace such values",
        first_bad / row_reals, first_bad % row_reals / header.type.numbers,
        std::isnan(file.real_at(first_bad)) ? "NaN" : "infinite"));
  }
  return digest_text(hash);
}

void require_matching_layout(const NpyHeader& header, const Transform& transform) {
  const bool takes_complex = transform.is_complex() || transform.is_inverse();
  if (header.is_complex() && !takes_complex) {
    throw BadInput(
        "it holds complex numbers, which suit kind=c2c, c2c-inverse or c2r; for r2c and power, "
        "save array.real instead");
  }
  if (!header.is_complex() && takes_complex) {
    throw BadInput(fmt::format(
        "it holds real numbers, which suit kind=r2c or power; for the other kinds, save "
        "array.astype(numpy.{}) instead",
        holds_doubles(header) ? "complex128" : "complex64"));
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
void require_within_range(const NpyFile& file, const Transform& transform) {
  const std::size_t row_reals = transform.input_reals();
  const long double most = largest_row_sum(transform);
  // Where the decibels' floor hides what the input's type loses, no row is too quiet.
  const bool is_floored = transform.kind == Kind::power && transform.real_type() != types::f16;
  const long double least = is_floored ? 0 : least_normal(transform.real_type()) * row_reals;
  const std::size_t row = first_row_where(transform, [&](std::size_t candidate) {
    const long double sum = row_sum(file, candidate, row_reals);
    return sum > most || (sum != 0 && sum < least);
  });
  if (row == transform.batch) return;
  throw BadInput(fmt::format(
      "the values of row {} are so {} {}; scale them{}", row,
      row_sum(file, row, row_reals) > most ? "large that their transform can overflow"
                                           : "small that their transform underflows",
      transform.real_type() == types::bf16 ? "bfloat16" : numpy_name(transform.real_type()),
      transform.is_f64 ? "" : ", or use a wider type with --set type=..."));
}

/// The first pair of a row's bins that are further from conjugates than rounding explains.
std::optional<BinPair> unreal_pair(const NpyFile& file, const Transform& transform,
                                   const std::vector<BinPair>& pairs, std::size_t row) {
  const std::size_t row_reals = transform.input_reals();
  const auto at = [&](std::size_t i) { return file.real_at(row * row_reals + i); };
  double peak = 0;
  for (std::size_t i = 0; i < row_reals; ++i) peak = std::max(peak, std::abs(at(i)));
  const double unit = error_unit(
      {.shape = transform.shape, .is_f64 = transform.is_f64 && holds_doubles(file.header())});
  for (const auto& [bin, mate] : pairs) {
    const double gap = std::hypot(at(2 * bin) - at(2 * mate), at(2 * bin + 1) + at(2 * mate + 1));
    if (gap > 32 * unit * peak) return BinPair(bin, mate);
  }
  return std::nullopt;
}

std::size_t first_unreal_row(const NpyFile& file, const Transform& transform) {
  const std::vector<BinPair> pairs = conjugate_bins(transform);
  return first_row_where(transform, [&](std::size_t row) {
    return unreal_pair(file, transform, pairs, row).has_value();
  });
}

void require_real_spectra(const NpyFile& file, const Transform& transform) {
  const std::size_t row = first_unreal_row(file, transform);
  if (row == transform.batch) return;
  const auto [bin, mate] = unreal_pair(file, transform, conjugate_bins(transform), row).value();
  const BufferSpec bins{.name = "bin ", .shape = transform.spectrum_shape()};
  const std::string cause =
      bin == mate
          ? fmt::format("{} must be real, but its imaginary part is {:.6g}; set that to zero",
                        bins.element_name(bin),
                        file.real_at(row * transform.input_reals() + 2 * bin + 1))
          : fmt::format("{} must be the conjugate of {}; make it so", bins.element_name(mate),
                        bins.element_name(bin));
  Transform odd = transform;
  odd.shape = signal_shape(transform.spectrum_shape(), true);
  throw BadInput(fmt::format(
      "row {} is not the spectrum of a real signal of n={}, as numpy.fft.rfftn makes it: {}, or {}",
      row, shape_text(transform.shape), cause,
      first_unreal_row(file, odd) == odd.batch
          ? "if the signal's length was odd, use --set n=" + shape_text(odd.shape)
          : "for any other spectrum use kind=c2c-inverse"));
}

}  // namespace

std::string digest_text(std::uint64_t hash) { return fmt::format("{:08x}", hash >> 32U); }

long double largest_row_sum(const Transform& transform) {
  long double largest = largest_number(transform.real_type());
  if (transform.kind == Kind::power) {
    largest = std::min(largest, std::sqrt(largest_number(transform.compute_type())));
  }
  // The real transforms pass through values of twice their result.
  return largest / 2;
}

InputDescription inspect_input(const std::filesystem::path& path) {
  return with_file(path, [](const NpyFile& file) {
    const NpyHeader& header = file.header();
    InputDescription description{.digest = digest_of(file)};
    description.fixed = {{"batch", static_cast<std::int64_t>(rows_of(header))}};
    description.defaults = {{"kind", header.is_complex() ? "c2c" : "r2c"},
                            {"type", holds_doubles(header) ? "f64" : "f32"}};
    // Half spectra do not tell their signal's length.
    (header.is_complex() ? description.defaults : description.fixed)
        .set("n", shape_text(row_shape_of(header)));
    return description;
  });
}

void require_suitable_input(const ProblemSpec& spec) {
  const Transform transform = transform_of(spec.params);
  with_file(spec.input, [&](const NpyFile& file) {
    const NpyHeader& header = file.header();
    if (digest_of(file) != spec.params.text("input") || rows_of(header) != transform.batch) {
      throw BadInput("it has changed since the run began");
    }
    require_matching_layout(header, transform);
    require_within_range(file, transform);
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
