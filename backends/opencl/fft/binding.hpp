#pragma once

#include "common/fft_binding.hpp"
#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {

/// The kernels around a transform, for the pipelines of common/fft_binding.hpp.
struct FftSteps {
  using Device = opencl::Device;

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

/// Compiles `source` with `real` and `real2` in the transform's precision.
cl::Program build_in_precision(Device& device, const fft::Transform& transform,
                               std::string_view source, const std::string& options = "");

/// Binds a kernel with one work-item for each of `count` things. The count is its first argument.
template <class... Arguments>
Enqueue bind_for_each(const Device& device, const cl::Program& program, const char* name,
                      std::size_t count, const Arguments&... arguments) {
  const std::size_t group =
      std::min<std::size_t>(256, device.device().getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  return bind_kernel(device, program, name, blocks_for(count, group) * group, group,
                     cl_ulong{count}, arguments...);
}

}  // namespace gpugauge::opencl
