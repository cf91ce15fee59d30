#include <bit>

#include "cuda/fft/binding.hpp"
#include "cuda/fft/launch.cuh"
#include "fft_butterfly.cuh"
#include "fft_matrix.cuh"
#include "fft_matrix_tensor.cuh"
#include "fft_shared/tables.hpp"

namespace gpugauge::cuda {
namespace {

template <class Real>
Enqueue butterfly_in(Device& device, const fft::Transform& transform, const Buffer& in,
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
  return in_sequence(std::move(steps));
}

Enqueue plan_butterfly(Device& device, const fft::Transform& transform, const Buffer& in,
                       const Buffer& out) {
  return (transform.is_f64 ? butterfly_in<double> : butterfly_in<float>)(device, transform, in,
                                                                         out);
}

Enqueue plan_matrix(Device& device, const fft::Transform& transform, const Buffer& in,
                    const Buffer& out) {
  const fft::DftMatrix dft = fft::upload_dft_matrix(device, transform);
  const Grid grid{blocks_for(transform.batch, matrix::tile) * (dft.pitch / matrix::tile),
                  matrix::threads};
  const auto bind = [&](auto kernel) {
    return bind_kernel(device, kernel, grid, in, dft.weights, out, transform.batch, dft.terms,
                       dft.columns, dft.pitch);
  };
  return transform.is_f64 ? bind(matrix::product<double>) : bind(matrix::product<float>);
}

/// The room for one operand of the tensor cores, and the launch that splits it into that room.
struct SplitOperand {
  Buffer chunks;
  Buffer scales;
  Enqueue split;

  [[nodiscard]] tensor::SplitLines lines() const {
    return {chunks.as<uint4>(), scales.as<float>()};
  }
};

template <unsigned tile_lines>
SplitOperand plan_split(Device& device, const tensor::Lines& lines, std::size_t slabs) {
  const std::size_t padded = blocks_for(lines.count, tile_lines) * tile_lines;
  SplitOperand operand{device.allocate(padded * slabs * 2 * tensor::line_chunks * sizeof(uint4)),
                       device.allocate(padded * sizeof(float)), nullptr};
  const auto warps = static_cast<unsigned>(std::min<std::size_t>(blocks_for(lines.terms, 256), 8));
  operand.split = bind_kernel(device, tensor::split<tile_lines>, {padded, 32 * warps}, lines,
                              operand.lines(), slabs);
  return operand;
}

Enqueue plan_matrix_tensor(Device& device, const fft::Transform& transform, const Buffer& in,
                           const Buffer& out) {
  if (transform.is_f64) throw Unsupported("its split operands reach float32 accuracy only");
  cudaFuncAttributes compiled{};
  GPUGAUGE_CUDA(cudaFuncGetAttributes(&compiled, tensor::product));
  if (compiled.ptxVersion < 80) {
    throw Unsupported(
        "it needs a GPU of compute capability 8.0 or later, and a build for that GPU");
  }
  GPUGAUGE_CUDA(cudaFuncSetAttribute(tensor::product, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     tensor::shared_bytes));

  const fft::DftMatrix dft = fft::upload_dft_matrix(device, transform);
  const auto terms = static_cast<unsigned>(dft.terms);
  const std::size_t slabs = blocks_for(terms, tensor::slab_terms);
  const SplitOperand weights = plan_split<tensor::tile_columns>(
      device, {dft.weights.as<float>(), dft.columns, 1, terms, static_cast<unsigned>(dft.pitch)},
      slabs);
  weights.split();
  device.finish();

  const SplitOperand rows = plan_split<tensor::tile_rows>(
      device, {in.as<float>(), transform.batch, terms, terms, 1}, slabs);
  const std::size_t tiles = blocks_for(transform.batch, tensor::tile_rows) *
                            blocks_for(dft.columns, tensor::tile_columns);
  const Enqueue product =
      bind_kernel(device, tensor::product, {tiles, tensor::threads, tensor::shared_bytes},
                  rows.lines(), weights.lines(), out, transform.batch, dft.columns, slabs);
  return [rows, weights, product] {
    rows.split();
    product();
  };
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::cuda;
  registry.add(fft_implementation("butterfly", "bit reversal, then one radix-2 launch a stage",
                                  plan_butterfly));
  registry.add(fft_implementation("matrix", "the DFT as a tiled matrix product", plan_matrix));
  registry.add(fft_implementation("matrix-tensor", "the product on tensor cores, operands split",
                                  plan_matrix_tensor));
}
