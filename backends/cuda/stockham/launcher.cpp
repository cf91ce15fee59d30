#include "launcher.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "compiler.hpp"
#include "source.hpp"

namespace gpugauge::cuda {
namespace {

/// A loaded kernel with its grid.
class Kernel {
 public:
  Kernel(const Device& device, const CompiledLaunch& compiled)
      : stream_(device.stream()),
        blocks_(static_cast<unsigned>(compiled.launch.blocks())),
        threads_(static_cast<unsigned>(compiled.launch.threads())),
        shared_bytes_(
            std::max(compiled.stages.front().shared_bytes, compiled.stages.back().shared_bytes)) {
    if (compiled.launch.blocks() > std::numeric_limits<int>::max()) {
      throw Unsupported("the batch needs more than 2^31 blocks");
    }
    cudaLibrary_t library = nullptr;
    GPUGAUGE_CUDA(cudaLibraryLoadData(&library, compiled.cubin.data(), nullptr, nullptr, 0, nullptr,
                                      nullptr, 0));
    library_.reset(library, cudaLibraryUnload);
    GPUGAUGE_CUDA(cudaLibraryGetKernel(&kernel_, library, "stockham"));
    GPUGAUGE_CUDA(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       static_cast<int>(shared_bytes_)));
    if (compiled.launch.table_reading == fft::Caching::lasting) {
      // What the blocks do not need stays first-level cache, where the tables live.
      const cudaDeviceProp& properties = device.properties();
      const std::size_t needed_bytes = compiled.launch.resident_blocks() *
                                       (shared_bytes_ + properties.reservedSharedMemPerBlock);
      const std::size_t percent = std::min<std::size_t>(
          blocks_for(100 * needed_bytes, properties.sharedMemPerMultiprocessor), 100);
      GPUGAUGE_CUDA(cudaFuncSetAttribute(kernel_, cudaFuncAttributePreferredSharedMemoryCarveout,
                                         static_cast<int>(percent)));
    }
  }

  template <class... Arguments>
  void launch(Arguments... arguments) const {
    std::array<void*, sizeof...(arguments)> addresses{&arguments...};
    GPUGAUGE_CUDA(
        cudaLaunchKernel(kernel_, blocks_, threads_, addresses.data(), shared_bytes_, stream_));
  }

 private:
  cudaStream_t stream_;
  unsigned blocks_;
  unsigned threads_;
  std::size_t shared_bytes_;
  std::shared_ptr<CUlib_st> library_;
  cudaKernel_t kernel_ = nullptr;
};

}  // namespace

CompiledLaunch::CompiledLaunch(fft::Launch planned, const fft::Limits& limits, int architecture)
    : launch(std::move(planned)) {
  for (const fft::Stage& stage : launch.stages) stages.push_back(fft::specialise(stage, limits));
  cubin = compile_stockham(stockham_source(launch, stages), architecture);
}

fft::Limits limits_of(const cudaDeviceProp& properties) {
  return {.block_threads = static_cast<std::size_t>(properties.maxThreadsPerBlock),
          .block_shared_bytes = properties.sharedMemPerBlockOptin,
          .unit_shared_bytes = properties.sharedMemPerMultiprocessor};
}

Enqueue bind_launch(Device& device, const CompiledLaunch& compiled, const Buffer& in,
                    const Buffer& out) {
  const fft::Launch& launch = compiled.launch;
  const Kernel kernel(device, compiled);
  const Buffer tables = upload_table(device, compiled.stages.front().tables.bytes);
  const std::size_t rows = launch.stages.front().rows;
  if (!launch.fusion) {
    return [=] { kernel.launch(in.as<void>(), out.as<void>(), tables.as<void>(), rows); };
  }
  const Buffer second_tables = upload_table(device, compiled.stages.back().tables.bytes);
  const std::size_t second_rows = launch.stages.back().rows;
  const auto groups = static_cast<int>(launch.fusion->groups);
  const Buffer ring = device.allocate(launch.fusion->ring_groups * launch.group_ring_bytes());
  const Buffer progress = device.allocate(launch.fusion->groups * 2 * sizeof(unsigned));
  return [=, stream = device.stream()] {
    GPUGAUGE_CUDA(cudaMemsetAsync(progress.as<void>(), 0, progress.size_bytes, stream));
    kernel.launch(in.as<void>(), out.as<void>(), tables.as<void>(), second_tables.as<void>(), rows,
                  second_rows, groups, ring.as<void>(), progress.as<void>());
  };
}

}  // namespace gpugauge::cuda
