#include <bit>

#include "common/textbook_tables.hpp"
#include "embedded/fft_butterfly_cl.hpp"
#include "embedded/fft_matrix_cl.hpp"
#include "opencl/fft/binding.hpp"

namespace gpugauge::opencl {
namespace {

/// As in fft_butterfly.cl.
enum class InputLayout : cl_int { complex, real, half_spectrum };

InputLayout input_layout(const fft::Transform& transform) {
  if (transform.is_complex()) return InputLayout::complex;
  return transform.is_inverse() ? InputLayout::half_spectrum : InputLayout::real;
}

Prepared plan_butterfly(Device& device, const fft::Transform& transform, const Buffer& in,
                        const Buffer& out) {
  const Buffer twiddles = fft::upload_butterfly_twiddles(device, transform);
  const cl::Program program = build_in_precision(device, transform, embedded::fft_butterfly_cl);
  const cl_uint bits = std::countr_zero(transform.points());
  const std::size_t points = transform.batch * transform.points();
  const Buffer work =
      transform.is_complex() ? out : device.allocate(points * 2 * transform.real_bytes());

  std::vector<Enqueue> steps{bind_for_each(device, program, "reverse_bits", points, in, work, bits,
                                           input_layout(transform))};
  for (cl_uint stage = 0; stage < bits; ++stage) {
    steps.push_back(
        bind_for_each(device, program, "butterflies", points / 2, work, twiddles, bits, stage));
  }
  if (transform.kind == fft::Kind::r2c) {
    steps.push_back(bind_for_each(device, program, "keep_half_spectra",
                                  transform.batch * transform.bins(), work, out, bits));
  } else if (transform.kind == fft::Kind::c2r) {
    steps.push_back(bind_for_each(device, program, "keep_real_parts", points, work, out));
  }
  return fft::described(in_sequence(steps), std::to_string(steps.size()) + " launches",
                        twiddles.size_bytes + (transform.is_complex() ? 0 : work.size_bytes));
}

Prepared plan_matrix(Device& device, const fft::Transform& transform, const Buffer& in,
                     const Buffer& out) {
  // As in fft_matrix.cl.
  constexpr std::size_t tile = 64;
  constexpr std::size_t group = 256;
  if (device.device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>() < group) {
    throw Unsupported("the device has no work-groups of " + std::to_string(group));
  }
  const fft::DftMatrix matrix = fft::upload_dft_matrix(device, transform);
  const std::size_t tiles = blocks_for(transform.batch, tile) * (matrix.pitch / tile);
  const Enqueue product =
      bind_kernel(device, build_in_precision(device, transform, embedded::fft_matrix_cl),
                  "matrix_product", tiles * group, group, in, matrix.weights, out,
                  cl_ulong{transform.batch}, static_cast<cl_uint>(matrix.terms),
                  static_cast<cl_uint>(matrix.columns), static_cast<cl_uint>(matrix.pitch));
  return fft::described(product, "one matrix product", matrix.weights.size_bytes);
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge::opencl;
  registry.add(gpugauge::fft::plain_implementation<FftSteps>(
      "butterfly", "bit reversal, then one radix-2 launch a stage", plan_butterfly));
  registry.add(gpugauge::fft::plain_implementation<FftSteps>(
      "matrix", "the DFT as a tiled matrix product", plan_matrix));
}
