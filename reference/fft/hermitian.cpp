#include "fft/hermitian.hpp"

namespace gpugauge::fft {

std::vector<BinPair> conjugate_bins(const Transform& transform) {
  const std::size_t length = transform.shape.back();
  const std::size_t kept = length / 2 + 1;
  std::vector<BinPair> pairs;
  for (std::size_t line = 0; line < transform.points() / length; ++line) {
    std::size_t mirror = 0;
    std::size_t stride = 1;
    for (std::size_t axis = transform.shape.size() - 1; axis-- > 0;) {
      const std::size_t extent = transform.shape[axis];
      mirror += (extent - line / stride % extent) % extent * stride;
      stride *= extent;
    }
    if (mirror < line) continue;
    pairs.emplace_back(line * kept, mirror * kept);
    if (length % 2 == 0) pairs.emplace_back(line * kept + length / 2, mirror * kept + length / 2);
  }
  return pairs;
}

template <class Real>
void make_hermitian(const Transform& transform, std::span<Real> spectra) {
  const auto pairs = conjugate_bins(transform);
  const std::size_t row_reals = 2 * transform.bins();
#pragma omp parallel for
  for (std::size_t row = 0; row < transform.batch; ++row) {
    Real* spectrum = &spectra[row * row_reals];
    for (const auto& [bin, mate] : pairs) {
      spectrum[2 * mate] = spectrum[2 * bin];
      spectrum[2 * mate + 1] = bin == mate ? 0 : -spectrum[2 * bin + 1];
    }
  }
}

template void make_hermitian(const Transform&, std::span<float>);
template void make_hermitian(const Transform&, std::span<double>);

}  // namespace gpugauge::fft
