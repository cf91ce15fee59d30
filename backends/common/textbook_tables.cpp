#include "common/textbook_tables.hpp"

#include <bit>
#include <complex>
#include <vector>

#include "stockham/numbers.hpp"

namespace gpugauge::fft {
namespace {

constexpr std::size_t longest_matrix_length = 4096;

/// The first `count` powers of the transform's root of unity.
template <class Real>
std::vector<std::complex<Real>> roots(const Transform& transform, std::size_t count) {
  std::vector<std::complex<Real>> powers(count);
  for (std::size_t k = 0; k < count; ++k) {
    const std::complex<Real> root(stockham::root_of_unity(k, transform.points()));
    powers[k] = transform.is_inverse() ? std::conj(root) : root;
  }
  return powers;
}

template <class Real>
std::vector<Real> weights_of(const Transform& transform, const DftMatrix& matrix) {
  const std::size_t n = transform.points();
  const std::vector<std::complex<Real>> powers = roots<Real>(transform, n);
  const bool to_real = transform.kind == Kind::c2r;
  const std::size_t input_parts = transform.kind == Kind::r2c ? 1 : 2;
  std::vector<Real> weights(matrix.terms * matrix.pitch);
  for (std::size_t term = 0; term < matrix.terms; ++term) {
    const std::size_t j = term / input_parts;
    // A bin of a half spectrum also stands for its mirror image, unless it is its own.
    const Real copies = to_real && j != 0 && 2 * j != n ? 2 : 1;
    Real* weight = &weights[term * matrix.pitch];
    for (std::size_t k = 0, power = 0; k < (to_real ? n : transform.bins()); ++k) {
      std::complex<Real> root = copies * powers[power];
      if (term % input_parts == 1) root = {-root.imag(), root.real()};
      *weight++ = root.real();
      if (!to_real) *weight++ = root.imag();
      power += power + j < n ? j : j - n;
    }
  }
  return weights;
}

}  // namespace

Buffer upload_butterfly_twiddles(Device& device, const Transform& transform) {
  if (transform.shape.size() != 1 || !std::has_single_bit(transform.points())) {
    throw Unsupported("radix-2 butterflies take only 1-D powers of two");
  }
  const std::size_t count = transform.points() / 2 + 1;
  return transform.is_f64 ? upload_table(device, roots<double>(transform, count))
                          : upload_table(device, roots<float>(transform, count));
}

DftMatrix upload_dft_matrix(Device& device, const Transform& transform) {
  if (transform.shape.size() != 1 || transform.points() > longest_matrix_length) {
    throw Unsupported("the matrix forms take only 1-D lengths up to " +
                      std::to_string(longest_matrix_length));
  }
  DftMatrix matrix{.terms = transform.input_reals(),
                   .columns = transform.output_reals(),
                   .pitch = blocks_for(transform.output_reals(), 64) * 64};
  matrix.weights = transform.is_f64 ? upload_table(device, weights_of<double>(transform, matrix))
                                    : upload_table(device, weights_of<float>(transform, matrix));
  return matrix;
}

}  // namespace gpugauge::fft
