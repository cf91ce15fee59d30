#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "gpugauge/module.hpp"

/// Throws with the call, the place and CUDA's own words. After a launch, pass cudaGetLastError().
#define GPUGAUGE_CUDA(call) gpugauge::cuda::check((call), #call, __FILE_NAME__, __LINE__)

namespace gpugauge::cuda {

inline void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  const std::string message = std::string(call) + " at " + file + ":" + std::to_string(line) +
                              ": " + cudaGetErrorString(status) + " (" + cudaGetErrorName(status) +
                              ")";
  if (status != cudaErrorMemoryAllocation) throw std::runtime_error(message);
  static_cast<void>(cudaGetLastError());  // clears it, or the next launch would report it again
  throw OutOfMemory(message);
}

/// What a CUDA implementation gets. Only work on `stream()` is timed.
class Device : public gpugauge::Device {
 public:
  [[nodiscard]] virtual cudaStream_t stream() const = 0;
  [[nodiscard]] virtual const cudaDeviceProp& properties() const = 0;
};

/// `prepare` is `Prepared(cuda::Device&, const Params&, Buffers)`.
template <class Prepare>
Implementation implementation(std::string workload, std::string name, std::string summary,
                              Prepare prepare) {
  return {std::move(workload), "cuda", std::move(name), std::move(summary),
          [prepare](gpugauge::Device& device, const Params& params, Buffers buffers) -> Prepared {
            return prepare(static_cast<Device&>(device), params, buffers);
          }};
}

}  // namespace gpugauge::cuda
