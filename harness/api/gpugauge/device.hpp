#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpugauge/problem.hpp"
#include "gpugauge/sensors.hpp"

namespace gpugauge {

/// Enqueues the work on the device's one queue, and need not wait for it.
using Enqueue = std::function<void()>;

/// A range of device memory, aligned to 128 bytes or more. Copies share the memory, and the last
/// one frees it, so a lambda keeps its scratch space alive by capturing it.
struct Buffer {
  /// The address for CUDA and the CPU, a `cl_mem` for OpenCL.
  std::shared_ptr<void> handle{};
  std::size_t size_bytes = 0;
  /// What it holds, if it is one of a problem's buffers.
  std::shared_ptr<const BufferSpec> spec{};

  /// CUDA and the CPU only.
  template <class T>
  [[nodiscard]] T* as() const {
    return static_cast<T*>(handle.get());
  }
};

/// A problem's buffers, in the order of `Problem::buffers()`. Capture its elements, not the span.
using Buffers = std::span<const Buffer>;

/// An accelerator is any other OpenCL device, such as an FPGA or its emulator.
enum class DeviceType { gpu, cpu, accelerator };

/// The most that a card's matrix units gain, for the ceilings that are not measured.
struct MatrixUnits {
  /// Over plain multiply-adds: float16 over float32's, and float64 over its own.
  double f16_gain = 1;
  double f64_gain = 1;
  /// Their rates for 8-bit numbers, and for float32 with a short mantissa, over that for float16.
  double byte_rate = 1;
  double short_f32_rate = 1;
};

struct DeviceInfo {
  /// What `--device` takes: "cuda:0".
  std::string id{};
  DeviceType type = DeviceType::gpu;
  std::string name{};
  std::string driver{};
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  /// An upper bound of the last-level cache, where the driver's own figure cannot be trusted.
  std::uint64_t cache_bytes = 0;
  /// False for the host itself, where a user's data needs no transfer.
  bool needs_transfers = true;
  /// The card's UUID in hex digits, the same through every backend; may be empty.
  std::string card{};
  std::optional<MatrixUnits> matrix_units{};
  /// For an integrated GPU, whose buffers take the host's memory.
  bool shares_host_memory = false;
  /// Which of the build's compiled forms of the kernels it runs, such as "sm_90"; may be empty.
  std::string kernel_code{};
  /// Tells the author of work that escaped the timer how to keep it on this device's queue.
  std::string how_to_join = "Join every thread, stream or queue before returning";
  /// Whether `slice` takes any offset.
  bool slices_anywhere = false;
};

/// One timed call.
struct Sample {
  /// The work alone, on the device's clock.
  double device_s = 0;
  /// The host's clock from the first enqueue until the device is idle, the busy kernel included.
  double host_s = 0;
  /// How much of `host_s` went into enqueueing. The busy kernel must outlast it.
  double enqueue_s = 0;
  /// How long the busy kernel took, or 0 if there was none. Its cycles depend on `lead_s` alone,
  /// so it takes longer when the device's clock rate falls.
  double busy_s = 0;
};

/// Work that finds one of a device's ceilings, and the bytes or operations in one call of it.
struct Probe {
  Enqueue enqueue{};
  double amount = 0;
};

/// Waits for a digest that was enqueued, and returns it.
using PendingDigest = std::function<std::uint64_t()>;

/// The one thing that a backend implements. All calls go to one in-order queue. A device is cheap
/// to make, and opens its context in the first `activate`.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual DeviceInfo describe() const = 0;

  /// Null where the card cannot be asked about itself.
  [[nodiscard]] virtual std::unique_ptr<Sensors> sensors() const { return nullptr; }

  /// Makes this the thread's device, and undoes what the last case set on it. The harness calls it
  /// before any of the calls below.
  virtual void activate() = 0;

  /// Throws OutOfMemory when the device has no room.
  [[nodiscard]] virtual Buffer allocate(std::size_t size_bytes) = 0;
  /// Part of an allocation. The offset is a multiple of 4096.
  [[nodiscard]] virtual Buffer slice(const Buffer& whole, std::size_t offset_bytes,
                                     std::size_t size_bytes) = 0;
  /// Page-locked host memory, for transfers at full speed.
  [[nodiscard]] virtual std::shared_ptr<std::byte> allocate_host(std::size_t size_bytes) = 0;

  /// Transfers return when they are complete.
  virtual void upload(ConstBytes from, const Buffer& to, std::size_t offset_bytes) = 0;
  virtual void download(const Buffer& from, std::size_t offset_bytes, Bytes to) = 0;

  /// Enqueued. The buffer is a whole number of words.
  virtual void fill(const Buffer& buffer, std::uint32_t word) = 0;
  /// Enqueued. Copies all of `from` to the start of `to`.
  virtual void copy(const Buffer& from, const Buffer& to) = 0;
  /// Enqueued. Reads a buffer larger than the cache, which leaves no dirty line behind.
  virtual void evict_cache() = 0;
  /// Waits until the device is idle, and throws if anything enqueued has failed.
  virtual void finish() = 0;

  /// Times one call, behind a kernel that keeps the device busy for about `lead_s`.
  [[nodiscard]] virtual Sample time(const Enqueue& work, double lead_s) = 0;

  [[nodiscard]] virtual Probe copy_probe() = 0;
  [[nodiscard]] virtual Probe f32_probe() = 0;
  [[nodiscard]] virtual Probe empty_probe() = 0;

  /// Names a stretch of work for profilers, until the result is destroyed.
  [[nodiscard]] virtual std::shared_ptr<void> profiler_range(const std::string& /*name*/) {
    return nullptr;
  }

  /// Enqueues a hash of the buffers' words that changes if any word changes or moves. Only one is
  /// pending at a time. Without it, the harness downloads the buffers and hashes them itself.
  [[nodiscard]] virtual PendingDigest digest(Buffers /*buffers*/) { return nullptr; }

  /// Enqueues the kernel that `time` starts with. A device without a queue has none.
  virtual void keep_busy(double /*duration_s*/) {}

  /// The `cudaStream_t` or `cl_command_queue`, for code in another language.
  [[nodiscard]] virtual void* native_queue() const { return nullptr; }

  /// As `f32_probe`, for float64 or float16. It has no work where the device lacks the type.
  [[nodiscard]] virtual Probe float_probe(const ElementType& /*type*/) { return {}; }
};

/// Work that is several launches, one after the other.
inline Enqueue in_sequence(std::vector<Enqueue> steps) {
  return [steps = std::move(steps)] {
    for (const Enqueue& step : steps) step();
  };
}

/// How many blocks of `block` elements cover `count`.
constexpr std::size_t blocks_for(std::size_t count, std::size_t block) {
  return (count + block - 1) / block;
}

/// A new buffer that holds `values`: an implementation's table of constants.
template <class Contiguous>
Buffer upload_table(Device& device, const Contiguous& values) {
  const ConstBytes bytes = std::as_bytes(std::span(values));
  Buffer table = device.allocate(bytes.size());
  device.upload(bytes, table, 0);
  return table;
}

}  // namespace gpugauge
