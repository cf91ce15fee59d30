#pragma once

#include <vkFFT.h>

/// VkFFT is one huge header of static functions. Calling them through these compiles them once.
namespace gpugauge::fft::vkfft {

VkFFTResult initialize(VkFFTApplication& application, const VkFFTConfiguration& configuration);
VkFFTResult append(VkFFTApplication& application, bool inverse, VkFFTLaunchParams launch);
void destroy(VkFFTApplication& application);

}  // namespace gpugauge::fft::vkfft
