#include "cuda/fft/binding.hpp"
#include "fft_decibels.cuh"
#include "gpugauge/cuda_launch.cuh"

namespace gpugauge::cuda {
namespace {

Enqueue plan_decibels(Device& device, const fft::Transform& transform, const Buffer& spectra,
                      const Buffer& levels) {
  const std::size_t bins = transform.batch * transform.bins();
  return transform.is_f64 ? bind_for_each(device, decibels<double>, bins, spectra, levels)
                          : bind_for_each(device, decibels<float>, bins, spectra, levels);
}

}  // namespace

Implementation fft_implementation(std::string name, std::string summary, fft::Binder<Device> plan) {
  return implementation("fft", std::move(name), std::move(summary),
                        fft::prepare_with_decibels(plan, plan_decibels));
}

}  // namespace gpugauge::cuda
