#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "cuda/fft/binding.hpp"
#include "fft_steps.cuh"
#include "gpugauge/cuda_launch.cuh"

namespace gpugauge::cuda {

Enqueue FftSteps::decibels(Device& device, const fft::Transform& transform, const Buffer& spectra,
                           const Buffer& levels) {
  const std::size_t bins = transform.batch * transform.bins();
  const auto bind = [&](auto kernel) {
    return bind_for_each(device, kernel, fft::threads_for_rows(bins, 1), spectra, levels, bins);
  };
  const ElementType type = transform.real_type();
  if (type == types::f16) return bind(cuda::decibels<__half, float>);
  if (type == types::bf16) return bind(cuda::decibels<__nv_bfloat16, float>);
  return type == types::f64 ? bind(cuda::decibels<double, double>)
                            : bind(cuda::decibels<float, float>);
}

Enqueue FftSteps::multiply(Device& device, const convolve::Convolution& convolution,
                           const Buffer& spectra, const Buffer& filter) {
  const fft::Transform& forward = convolution.forward;
  const auto bind = [&](auto kernel) {
    return bind_for_each(device, kernel, fft::threads_for_rows(forward.batch, forward.bins()),
                         spectra, filter, forward.batch, forward.bins(), convolution.scale());
  };
  return forward.is_f64 ? bind(cuda::multiply<double>) : bind(cuda::multiply<float>);
}

Enqueue FftSteps::repeat_filter(Device& device, const fft::Transform& transform,
                                const Buffer& copies, const Buffer& filter) {
  const auto bind = [&](auto kernel) {
    return bind_for_each(device, kernel, fft::threads_for_rows(transform.batch, transform.bins()),
                         copies, filter, transform.batch, transform.bins(),
                         transform.spectrum_shape().back(), transform.shape.back());
  };
  return transform.is_f64 ? bind(cuda::repeat_filter<double>) : bind(cuda::repeat_filter<float>);
}

Enqueue FftSteps::cut_frames(Device& device, const spectrogram::Spectrogram& problem,
                             const Buffer& input, const Buffer& weights, const Buffer& frames) {
  const std::size_t rows = problem.transform().batch;
  const auto bind = [&](auto kernel) {
    return bind_for_each(device, kernel, fft::threads_for_rows(rows, problem.n), input, weights,
                         frames, rows, problem.n, problem.hop, problem.frames(), problem.samples);
  };
  return problem.sample_type == types::i16 ? bind(cuda::cut_frames<std::int16_t>)
                                           : bind(cuda::cut_frames<float>);
}

Implementation FftSteps::implementation(std::string workload, std::string name, std::string summary,
                                        const fft::Prepare<Device>& prepare) {
  return cuda::implementation(std::move(workload), std::move(name), std::move(summary), prepare);
}

}  // namespace gpugauge::cuda
