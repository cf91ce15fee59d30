#include <optional>

#include "common/vkfft_plan.hpp"
#include "opencl/fft/binding.hpp"

namespace gpugauge::opencl {
namespace {

struct Handles {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::optional<fft::vkfft::Plan> plan;
};

fft::vkfft::BoundPlan bind_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                                 const Buffer& out, const fft::vkfft::Convolving& convolving) {
  const auto bound = std::make_shared<Handles>();
  bound->device = device.device();
  bound->context = device.context();
  bound->queue = device.queue();
  VkFFTConfiguration configuration{};
  configuration.device = &bound->device();
  configuration.context = &bound->context();
  bound->plan.emplace(configuration, transform, in, out, convolving);
  return {{bound, &*bound->plan}, [bound] {
            VkFFTLaunchParams launch{};
            launch.commandQueue = &bound->queue();
            bound->plan->enqueue(launch);
          }};
}

Prepared plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                    const Buffer& out) {
  return bind_vkfft(device, transform, in, out, {}).prepared(fft::name_of(transform));
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  fft::add_library<opencl::FftSteps>(
      registry,
      {.name = "vkfft",
       .summary = "VkFFT, with twiddle tables",
       .plan = opencl::plan_vkfft,
       .convolve =
           fft::vkfft::prepare_convolve<opencl::FftSteps, opencl::plan_vkfft, opencl::bind_vkfft>});
  registry.add(Library{"opencl", "vkfft", fft::vkfft::version});
}
