#include <bit>

#include "common/textbook_tables.hpp"
#include "cuda/fft/binding.hpp"
#include "fft_butterfly.cuh"
#include "fft_matrix.cuh"
#include "gpugauge/cuda_launch.cuh"

namespace gpugauge::cuda {
namespace {

template <class Real>
Prepared butterfly_in(Device& device, const fft::Transform& transform, const Buffer& in,
                      const Buffer& out) {
  const Buffer twiddles = fft::upload_butterfly_twiddles(device, transform);
  const int bits = std::countr_zero(transform.points());
  const std::size_t points = transform.batch * transform.points();
  const Buffer work = transform.is_complex() ? out : device.allocate(points * sizeof(Pair<Real>));

  std::vector<Enqueue> steps;
  const auto reverse_from = [&]<class Rows>(Rows rows) {
    steps.push_back(bind_for_each(device, reverse_bits<Real, Rows>, points, rows, work, bits));
  };
  if (transform.is_complex()) {
    reverse_from(ComplexRows<Real>{in.as<Pair<Real>>()});
  } else if (transform.is_inverse()) {
    reverse_from(HalfSpectra<Real>{in.as<Pair<Real>>()});
  } else {
    reverse_from(RealRows<Real>{in.as<Real>()});
  }
  for (int stage = 0; stage < bits; ++stage) {
    steps.push_back(
        bind_for_each(device, butterflies<Real>, points / 2, work, twiddles, bits, stage));
  }
  if (transform.kind == fft::Kind::r2c) {
    steps.push_back(bind_for_each(device, keep_half_spectra<Real>,
                                  transform.batch * transform.bins(), work, out, bits));
  } else if (transform.kind == fft::Kind::c2r) {
    steps.push_back(bind_for_each(device, keep_real_parts<Real>, points, work, out));
  }
  return fft::described(in_sequence(steps), std::to_string(steps.size()) + " launches",
                        twiddles.size_bytes + (transform.is_complex() ? 0 : work.size_bytes));
}

Prepared plan_butterfly(Device& device, const fft::Transform& transform, const Buffer& in,
                        const Buffer& out) {
  return (transform.is_f64 ? butterfly_in<double> : butterfly_in<float>)(device, transform, in,
                                                                         out);
}

Prepared plan_matrix(Device& device, const fft::Transform& transform, const Buffer& in,
                     const Buffer& out) {
  const fft::DftMatrix dft = fft::upload_dft_matrix(device, transform);
  const Grid grid{blocks_for(transform.batch, matrix::tile) * (dft.pitch / matrix::tile),
                  matrix::threads};
  const auto bind = [&](auto kernel) {
    return bind_kernel(device, kernel, grid, in, dft.weights, out, transform.batch, dft.terms,
                       dft.columns, dft.pitch);
  };
  return fft::described(
      transform.is_f64 ? bind(matrix::product<double>) : bind(matrix::product<float>),
      "one matrix product", dft.weights.size_bytes);
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::cuda;
  registry.add(gpugauge::fft::plain_implementation<FftSteps>(
      "butterfly", "bit reversal, then one radix-2 launch a stage", plan_butterfly));
  registry.add(gpugauge::fft::plain_implementation<FftSteps>(
      "matrix", "the DFT as a tiled matrix product", plan_matrix));
}
