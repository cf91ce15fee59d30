#pragma once

#include "common/fft_binding.hpp"
#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

/// The kernels around a transform, for the pipelines of common/fft_binding.hpp.
struct FftSteps {
  using Device = cuda::Device;

  static Enqueue decibels(Device& device, const fft::Transform& transform, const Buffer& spectra,
                          const Buffer& levels);
  static Enqueue multiply(Device& device, const convolve::Convolution& convolution,
                          const Buffer& spectra, const Buffer& filter);
  static Enqueue repeat_filter(Device& device, const fft::Transform& transform,
                               const Buffer& copies, const Buffer& filter);
  static Enqueue cut_frames(Device& device, const spectrogram::Spectrogram& problem,
                            const Buffer& input, const Buffer& weights, const Buffer& frames);
  static Implementation implementation(std::string workload, std::string name, std::string summary,
                                       const fft::Prepare<Device>& prepare);
};

}  // namespace gpugauge::cuda
