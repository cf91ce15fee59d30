#include <algorithm>

#include "common/textbook_tables.hpp"
#include "cuda/fft/binding.hpp"
#include "fft_matrix_tensor.cuh"
#include "gpugauge/cuda_launch.cuh"

namespace gpugauge::cuda {
namespace {

/// The room for one operand of the tensor cores, and the launch that splits it into that room.
struct SplitOperand {
  Buffer chunks;
  Buffer scales;
  Enqueue split;

  [[nodiscard]] std::size_t size_bytes() const { return chunks.size_bytes + scales.size_bytes; }
  [[nodiscard]] tensor::SplitLines lines() const {
    return {chunks.as<uint4>(), scales.as<float>()};
  }
};

template <unsigned tile_lines>
SplitOperand plan_split(Device& device, const tensor::Lines& lines, std::size_t slabs) {
  const std::size_t padded = blocks_for(lines.count, tile_lines) * tile_lines;
  SplitOperand operand{device.allocate(padded * slabs * 2 * tensor::line_chunks * sizeof(uint4)),
                       device.allocate(padded * sizeof(float)), nullptr};
  const std::size_t warps = std::min<std::size_t>(blocks_for(lines.terms, 256), 8);
  operand.split = bind_kernel(device, tensor::split<tile_lines>, {padded, 32 * warps}, lines,
                              operand.lines(), slabs);
  return operand;
}

Prepared plan_matrix_tensor(Device& device, const fft::Transform& transform, const Buffer& in,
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
  return fft::described(
      [rows, weights, product] {
        rows.split();
        product();
      },
      "split rows; one matrix product", rows.size_bytes() + weights.size_bytes());
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::cuda;
  registry.add(gpugauge::fft::plain_implementation<FftSteps>(
      "matrix-tensor", "the product on tensor cores, operands split", plan_matrix_tensor));
}
