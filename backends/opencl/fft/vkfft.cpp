#include <optional>

#include "common/vkfft_plan.hpp"
#include "opencl/fft/binding.hpp"

namespace gpugauge::opencl {
namespace {

struct BoundPlan {
  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;
  std::optional<fft::vkfft::Plan> plan;
};

Enqueue plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                   const Buffer& out) {
  const auto bound = std::make_shared<BoundPlan>();
  bound->device = device.device();
  bound->context = device.context();
  bound->queue = device.queue();
  VkFFTConfiguration configuration{};
  configuration.device = &bound->device();
  configuration.context = &bound->context();
  bound->plan.emplace(configuration, transform, in, out);
  return [bound] {
    VkFFTLaunchParams launch{};
    launch.commandQueue = &bound->queue();
    bound->plan->enqueue(launch);
  };
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(
      opencl::fft_implementation("vkfft", "VkFFT, with twiddle tables", opencl::plan_vkfft));
  registry.add(Library{"opencl", "vkfft", fft::vkfft::version});
}
