#include "opencl/fft/binding.hpp"

#include "embedded/fft_decibels_cl.hpp"
#include "embedded/fft_precision_cl.hpp"

namespace gpugauge::opencl {
namespace {

Enqueue plan_decibels(Device& device, const fft::Transform& transform, const Buffer& spectra,
                      const Buffer& levels) {
  return bind_for_each(device, build_in_precision(device, transform, embedded::fft_decibels_cl),
                       "decibels", transform.batch * transform.bins(), spectra, levels);
}

}  // namespace

Implementation fft_implementation(std::string name, std::string summary, fft::Binder<Device> plan) {
  return implementation("fft", std::move(name), std::move(summary),
                        [prepare = fft::prepare_with_decibels(plan, plan_decibels)](
                            Device& device, const Params& params, Buffers buffers) {
                          if (fft::transform_of(params).is_f64) require_f64(device);
                          return prepare(device, params, buffers);
                        });
}

cl::Program build_in_precision(Device& device, const fft::Transform& transform,
                               std::string_view source, const std::string& options) {
  return device.build(std::string(embedded::fft_precision_cl).append(source),
                      (transform.is_f64 ? "-DF64 " : "") + options);
}

}  // namespace gpugauge::opencl
