#if VKFFT_BACKEND == 1
#include <cuda.h>
// Between the launches of a large grid, VkFFT sets their constants with a blocking copy. That waits
// for the device, and would put the host's latency inside VkFFT's time.
#undef cuMemcpyHtoD
#define cuMemcpyHtoD(to, from, size_bytes) \
  cuMemcpyHtoDAsync(to, from, size_bytes,  \
                    app->configuration.stream ? *app->configuration.stream : 0)
#endif

#include "common/vkfft_library.hpp"

namespace gpugauge::fft::vkfft {

VkFFTResult initialize(VkFFTApplication& application, const VkFFTConfiguration& configuration) {
  return initializeVkFFT(&application, configuration);
}

VkFFTResult append(VkFFTApplication& application, bool inverse, VkFFTLaunchParams launch) {
  return VkFFTAppend(&application, inverse ? 1 : -1, &launch);
}

void destroy(VkFFTApplication& application) { deleteVkFFT(&application); }

}  // namespace gpugauge::fft::vkfft
