#include "opencl/fft/binding.hpp"

#include "embedded/fft_precision_cl.hpp"
#include "embedded/fft_steps_cl.hpp"

namespace gpugauge::opencl {
namespace {

cl::Program build_steps(Device& device, const fft::Transform& transform,
                        const ElementType& sample_type = types::f32) {
  return build_in_precision(
      device, transform, embedded::fft_steps_cl,
      "-DROWS=" + std::to_string(fft::rows_a_thread) +
          (sample_type == types::i16 ? " -DSAMPLE=short" : " -DSAMPLE=float"));
}

}  // namespace

Enqueue FftSteps::decibels(Device& device, const fft::Transform& transform, const Buffer& spectra,
                           const Buffer& levels) {
  const cl_ulong bins = transform.batch * transform.bins();
  return bind_for_each(device, build_steps(device, transform), "decibels",
                       fft::threads_for_rows(bins, 1), spectra, levels, bins);
}

Enqueue FftSteps::multiply(Device& device, const convolve::Convolution& convolution,
                           const Buffer& spectra, const Buffer& filter) {
  const fft::Transform& forward = convolution.forward;
  const auto bind = [&](auto scale) {
    return bind_for_each(device, build_steps(device, forward), "multiply",
                         fft::threads_for_rows(forward.batch, forward.bins()), spectra, filter,
                         cl_ulong{forward.batch}, cl_ulong{forward.bins()}, scale);
  };
  return forward.is_f64 ? bind(convolution.scale()) : bind(static_cast<float>(convolution.scale()));
}

Enqueue FftSteps::repeat_filter(Device& device, const fft::Transform& transform,
                                const Buffer& copies, const Buffer& filter) {
  return bind_for_each(device, build_steps(device, transform), "repeat_filter",
                       fft::threads_for_rows(transform.batch, transform.bins()), copies, filter,
                       cl_ulong{transform.batch}, cl_ulong{transform.bins()},
                       cl_ulong{transform.spectrum_shape().back()},
                       cl_ulong{transform.shape.back()});
}

Enqueue FftSteps::cut_frames(Device& device, const spectrogram::Spectrogram& problem,
                             const Buffer& input, const Buffer& weights, const Buffer& frames) {
  const fft::Transform transform = problem.transform();
  return bind_for_each(device, build_steps(device, transform, problem.sample_type), "cut_frames",
                       fft::threads_for_rows(transform.batch, problem.n), input, weights, frames,
                       cl_ulong{transform.batch}, cl_ulong{problem.n}, cl_ulong{problem.hop},
                       cl_ulong{problem.frames()}, cl_ulong{problem.samples});
}

Implementation FftSteps::implementation(std::string workload, std::string name, std::string summary,
                                        const fft::Prepare<Device>& prepare) {
  return opencl::implementation(std::move(workload), std::move(name), std::move(summary),
                                [prepare](Device& device, const Params& params, Buffers buffers) {
                                  if (params.text("type") == types::f64.name) require_f64(device);
                                  return prepare(device, params, buffers);
                                });
}

cl::Program build_in_precision(Device& device, const fft::Transform& transform,
                               std::string_view source, const std::string& options) {
  return device.build(std::string(embedded::fft_precision_cl).append(source),
                      (transform.is_f64 ? "-DF64 " : "") + options);
}

}  // namespace gpugauge::opencl
