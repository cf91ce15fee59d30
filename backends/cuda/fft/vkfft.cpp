#include <optional>

#include "cuda/fft/binding.hpp"
#include "fft_shared/vkfft_plan.hpp"

namespace gpugauge::cuda {
namespace {

struct BoundPlan {
  CUdevice device = 0;
  cudaStream_t stream = nullptr;
  std::optional<fft::vkfft::Plan> plan;
};

Enqueue plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                   const Buffer& out) {
  const auto bound = std::make_shared<BoundPlan>();
  if (cuCtxGetDevice(&bound->device) != CUDA_SUCCESS) {
    throw std::runtime_error("cuCtxGetDevice found no current device");
  }
  bound->stream = device.stream();
  VkFFTConfiguration configuration{};
  configuration.device = &bound->device;
  configuration.stream = &bound->stream;
  configuration.num_streams = 1;
  bound->plan.emplace(configuration, transform, in, out);
  // VkFFT fills its tables on the default stream.
  GPUGAUGE_CUDA(cudaDeviceSynchronize());
  return [bound] { bound->plan->enqueue({}); };
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::fft_implementation("vkfft", "VkFFT, with twiddle tables", cuda::plan_vkfft));
  registry.add(Library{"cuda", "vkfft", fft::vkfft::version});
}
