#pragma once

#include <string>
#include <vector>

#include "fft_plan/launches.hpp"
#include "fft_plan/specialisation.hpp"
#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {

/// A launch with its tables made and its kernel compiled, which takes no device.
struct CompiledLaunch {
  CompiledLaunch(fft::Launch planned, const fft::Limits& limits, int architecture);

  fft::Launch launch;
  std::vector<fft::Specialisation> stages;
  std::string cubin;
};

Enqueue bind_launch(Device& device, const CompiledLaunch& compiled, const Buffer& in,
                    const Buffer& out);

fft::Limits limits_of(const cudaDeviceProp& properties);

}  // namespace gpugauge::cuda
