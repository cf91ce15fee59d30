// Lists the kernels behind a call, from CUPTI's records of what the device did.

#include <cuda_occupancy.h>
#include <cupti.h>
#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>

#include "gpugauge/cuda.hpp"

namespace gpugauge::cuda {
namespace {

constexpr std::array activity_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};

/// CUPTI hands records over on a thread of its own, and with no argument of ours.
struct Recording {
  std::mutex mutex;
  std::multimap<std::uint64_t, KernelRecord> by_start;
} recording;

/// A profiler that is refused, as when another has the card, is no fault of the case.
void check_cupti(CUptiResult status) {
  if (status == CUPTI_SUCCESS) return;
  const char* words = nullptr;
  if (cuptiGetResultString(status, &words) != CUPTI_SUCCESS) words = "an unknown error";
  throw Unsupported(std::string("CUPTI failed with ") + words);
}

std::string readable_name(const char* mangled) {
  const std::unique_ptr<char, decltype(&std::free)> demangled(
      std::string_view(mangled).starts_with("_Z")
          ? abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr)
          : nullptr,
      &std::free);
  return demangled ? demangled.get() : mangled;
}

template <class Activity>
void add(const Activity& activity, KernelRecord record) {
  record.time_s = static_cast<double>(activity.end - activity.start) * 1e-9;
  const std::lock_guard lock(recording.mutex);
  recording.by_start.emplace(activity.start, std::move(record));
}

/// Later versions of each record only add fields after these.
void add_record(const CUpti_Activity& record) {
  const auto sizes = [](auto... extents) {
    return std::vector{static_cast<std::size_t>(extents)...};
  };
  if (record.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    add(reinterpret_cast<const CUpti_ActivityMemcpy5&>(record),
        {.name = "memcpy", .device_share = 1});
  } else if (record.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    add(reinterpret_cast<const CUpti_ActivityMemset4&>(record),
        {.name = "memset", .device_share = 1});
  } else if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = reinterpret_cast<const CUpti_ActivityKernel9&>(record);
    add(kernel, {.name = readable_name(kernel.name),
                 .grid = sizes(kernel.gridX, kernel.gridY, kernel.gridZ),
                 .block = sizes(kernel.blockX, kernel.blockY, kernel.blockZ),
                 .registers = kernel.registersPerThread,
                 .shared_bytes = static_cast<std::size_t>(kernel.staticSharedMemory) +
                                 static_cast<std::size_t>(kernel.dynamicSharedMemory),
                 .spill_bytes = kernel.localMemoryPerThread});
  }
}

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size_bytes,
                          std::size_t* most_records) {
  *size_bytes = std::size_t{1} << 20U;
  *buffer = static_cast<std::uint8_t*>(std::calloc(*size_bytes, 1));
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                          std::size_t /*size_bytes*/, std::size_t filled_bytes) {
  CUpti_Activity* record = nullptr;
  while (cuptiActivityGetNextRecord(buffer, filled_bytes, &record) == CUPTI_SUCCESS) {
    add_record(*record);
  }
  std::free(buffer);
}

void add_occupancy(KernelRecord& kernel, const cudaDeviceProp& card) {
  const auto threads = static_cast<int>(kernel.block[0] * kernel.block[1] * kernel.block[2]);
  const std::size_t blocks = kernel.grid[0] * kernel.grid[1] * kernel.grid[2];
  kernel.device_share = std::min(1.0, static_cast<double>(blocks) / card.multiProcessorCount);
  const cudaOccDeviceProp device(card);
  const cudaOccDeviceState state;
  cudaOccFuncAttributes function;
  function.maxThreadsPerBlock = threads;
  function.numRegs = static_cast<int>(kernel.registers);
  function.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  function.maxDynamicSharedSizeBytes = kernel.shared_bytes;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &function, &state, threads,
                                              kernel.shared_bytes) != CUDA_OCC_SUCCESS) {
    throw Unsupported("this CUDA Toolkit cannot work out the occupancy of this card");
  }
  const int warps = (threads + card.warpSize - 1) / card.warpSize;
  kernel.occupancy =
      static_cast<double>(result.activeBlocksPerMultiprocessor * warps * card.warpSize) /
      card.maxThreadsPerMultiProcessor;
}

std::vector<KernelRecord> profile(gpugauge::Device& device, const Enqueue& work) {
  check_cupti(cuptiActivityRegisterCallbacks(give_buffer, take_buffer));
  for (const CUpti_ActivityKind kind : activity_kinds) check_cupti(cuptiActivityEnable(kind));
  work();
  device.finish();
  check_cupti(cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
  for (const CUpti_ActivityKind kind : activity_kinds) check_cupti(cuptiActivityDisable(kind));

  const std::lock_guard lock(recording.mutex);
  std::vector<KernelRecord> kernels;
  for (auto& [start, kernel] : std::exchange(recording.by_start, {})) {
    if (!kernel.grid.empty()) add_occupancy(kernel, static_cast<Device&>(device).properties());
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) { registry.add(gpugauge::Profiler{"cuda", gpugauge::cuda::profile}); }
