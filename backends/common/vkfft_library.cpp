#if VKFFT_BACKEND == 1
#include <cuda.h>
#include <nvrtc.h>

#include <string>

namespace {

/// VkFFT 1.2 names no architecture, and so gets PTX, which a driver that is older than the toolkit
/// cannot load. Only a card that is newer than the toolkit needs PTX.
nvrtcResult compile_for_card(nvrtcProgram program, int count, const char* const* options) {
  CUdevice card = 0;
  int major = 0;
  int minor = 0;
  if (count == 0 && cuCtxGetDevice(&card) == CUDA_SUCCESS &&
      cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, card) ==
          CUDA_SUCCESS &&
      cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, card) ==
          CUDA_SUCCESS) {
    const std::string target = "-arch=sm_" + std::to_string(10 * major + minor);
    const char* option = target.c_str();
    const nvrtcResult status = nvrtcCompileProgram(program, 1, &option);
    if (status != NVRTC_ERROR_INVALID_OPTION) return status;
  }
  return nvrtcCompileProgram(program, count, options);
}

bool has_machine_code(nvrtcProgram program) {
  std::size_t size_bytes = 0;
  return nvrtcGetCUBINSize(program, &size_bytes) == NVRTC_SUCCESS && size_bytes != 0;
}

}  // namespace

#define nvrtcCompileProgram compile_for_card
#define nvrtcGetPTXSize(program, size) \
  (has_machine_code(program) ? nvrtcGetCUBINSize : nvrtcGetPTXSize)(program, size)
#define nvrtcGetPTX(program, code) \
  (has_machine_code(program) ? nvrtcGetCUBIN : nvrtcGetPTX)(program, code)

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
