#include <nvtx3/nvToolsExt.h>

#include "common/nvidia.hpp"
#include "device.hpp"
#include "device_tools.cuh"
#include "gpugauge/cuda_launch.cuh"
#include "gpugauge/host.hpp"
#include "gpugauge/probe_sizes.hpp"

namespace gpugauge::cuda {
namespace {

using tools::block_threads;

/// Deleters cannot report, and after a fault every call fails: the next checked call says so.
template <class Handle>
std::shared_ptr<Handle> owned(Handle* handle, cudaError_t (*destroy)(Handle*)) {
  return {handle, [destroy](Handle* held) { static_cast<void>(destroy(held)); }};
}

std::shared_ptr<CUevent_st> make_event() {
  cudaEvent_t event = nullptr;
  GPUGAUGE_CUDA(cudaEventCreate(&event));
  return owned(event, cudaEventDestroy);
}

std::shared_ptr<CUstream_st> make_stream(unsigned flags, int priority) {
  cudaStream_t stream = nullptr;
  GPUGAUGE_CUDA(cudaStreamCreateWithPriority(&stream, flags, priority));
  return owned(stream, cudaStreamDestroy);
}

class Gpu : public Device {
 public:
  Gpu(int ordinal, std::string driver, std::string kernel_code)
      : ordinal_(ordinal), driver_(std::move(driver)), kernel_code_(std::move(kernel_code)) {
    GPUGAUGE_CUDA(cudaGetDeviceProperties(&properties_, ordinal));
  }

  cudaStream_t stream() const override { return stream_.get(); }
  const cudaDeviceProp& properties() const override { return properties_; }

  DeviceInfo describe() const override {
    return {
        .id = "cuda:" + std::to_string(ordinal_),
        .type = DeviceType::gpu,
        .name = properties_.name,
        .driver = driver_,
        .memory_bytes = properties_.totalGlobalMem,
        .max_buffer_bytes = properties_.totalGlobalMem,
        .cache_bytes = static_cast<std::uint64_t>(properties_.l2CacheSize),
        .card = nvidia::card_name(std::as_bytes(std::span(properties_.uuid.bytes))),
        .matrix_units = properties_.major >= 7 ? std::optional(nvidia::tensor_cores) : std::nullopt,
        .shares_host_memory = properties_.integrated != 0,
        .kernel_code = kernel_code_,
        .how_to_join =
            "Launch on the timed stream, or fork and join yours: record an event on the timed "
            "stream for yours to wait on (cudaStreamWaitEvent, or wait_stream in PyTorch), and "
            "end with the reverse. Join any host thread before returning",
        .slices_anywhere = true};
  }

  std::unique_ptr<Sensors> sensors() const override { return nvidia::sensors_of(describe().card); }

  void activate() override {
    GPUGAUGE_CUDA(cudaSetDevice(ordinal_));
    if (stream_) {
      if (can_persist()) stop_persisting();
      return;
    }
    if (can_persist()) {
      GPUGAUGE_CUDA(cudaDeviceGetLimit(&set_aside_bytes_, cudaLimitPersistingL2CacheSize));
    }
    GPUGAUGE_CUDA(cudaDeviceGetAttribute(&clock_khz_, cudaDevAttrClockRate, ordinal_));
    start_ = make_event();
    stop_ = make_event();
    busy_ns_ = allocate(sizeof(std::uint64_t));
    // Loading a kernel at its first launch would wait for the busy kernel before it.
    cudaFuncAttributes loaded{};
    GPUGAUGE_CUDA(cudaFuncGetAttributes(&loaded, tools::occupy));
    int usual = 0;
    int highest = 0;
    GPUGAUGE_CUDA(cudaDeviceGetStreamPriorityRange(&usual, &highest));
    crowding_stream_ = make_stream(cudaStreamNonBlocking, (usual + highest) / 2);
    // A blocking stream: work that strays onto the default stream is still inside the timer.
    stream_ = make_stream(cudaStreamDefault, highest);
    digest_total_ = upload_table(*this, std::span(&last_total_, 1));
  }

  Buffer allocate(std::size_t size_bytes) override {
    void* address = nullptr;
    const cudaError_t status = cudaMalloc(&address, size_bytes);
    if (status == cudaErrorMemoryAllocation) {
      static_cast<void>(cudaGetLastError());  // clears it
      std::size_t free_bytes = 0;
      std::size_t total_bytes = 0;
      GPUGAUGE_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
      throw OutOfMemory("free memory on " + describe().id, size_bytes, free_bytes);
    }
    check(status, "cudaMalloc", __FILE_NAME__, __LINE__);
    return {owned(address, cudaFree), size_bytes};
  }

  Buffer slice(const Buffer& whole, std::size_t offset_bytes, std::size_t size_bytes) override {
    return {{whole.handle, whole.as<std::byte>() + offset_bytes}, size_bytes};
  }

  std::shared_ptr<std::byte> allocate_host(std::size_t size_bytes) override {
    void* address = nullptr;
    GPUGAUGE_CUDA(cudaMallocHost(&address, size_bytes));
    return std::static_pointer_cast<std::byte>(owned(address, cudaFreeHost));
  }

  void upload(ConstBytes from, const Buffer& to, std::size_t offset_bytes) override {
    transfer(to.as<std::byte>() + offset_bytes, from.data(), from.size(), cudaMemcpyHostToDevice);
  }

  void download(const Buffer& from, std::size_t offset_bytes, Bytes to) override {
    transfer(to.data(), from.as<std::byte>() + offset_bytes, to.size(), cudaMemcpyDeviceToHost);
  }

  void fill(const Buffer& buffer, std::uint32_t word) override {
    bind_kernel(*this, tools::fill, {resident_blocks(), block_threads}, buffer,
                buffer.size_bytes / sizeof(word), word)();
  }

  void copy(const Buffer& from, const Buffer& to) override {
    GPUGAUGE_CUDA(cudaMemcpyAsync(to.as<void>(), from.as<void>(), from.size_bytes,
                                  cudaMemcpyDeviceToDevice, stream()));
  }

  void evict_cache() override {
    if (!evict_) {
      const Buffer zeros = allocate(eviction_bytes(describe()));
      fill(zeros, 0);
      evict_ = bind_kernel(*this, tools::read_all, grid_over(zeros), zeros);
    }
    if (can_persist()) {
      // Lines that are marked as persisting would outlast the eviction.
      GPUGAUGE_CUDA(cudaStreamSynchronize(stream()));
      GPUGAUGE_CUDA(cudaCtxResetPersistingL2Cache());
    }
    evict_();
  }

  void finish() override { GPUGAUGE_CUDA(cudaDeviceSynchronize()); }

  Sample time(const Enqueue& work, double lead_s) override {
    Sample sample;
    const Stopwatch host{};
    spin(lead_s);
    GPUGAUGE_CUDA(cudaEventRecord(start_.get(), stream()));
    work();
    GPUGAUGE_CUDA(cudaEventRecord(stop_.get(), stream()));
    sample.enqueue_s = host.elapsed_s();
    finish();
    sample.host_s = host.elapsed_s();

    float elapsed_ms = 0;
    GPUGAUGE_CUDA(cudaEventElapsedTime(&elapsed_ms, start_.get(), stop_.get()));
    sample.device_s = static_cast<double>(elapsed_ms) * 1e-3;
    std::uint64_t busy_ns = 0;
    download(busy_ns_, 0, std::as_writable_bytes(std::span(&busy_ns, 1)));
    sample.busy_s = static_cast<double>(busy_ns) * 1e-9;
    return sample;
  }

  /// A short kernel that is never joined could still beat the digest. So from the end of the busy
  /// kernel the device is crowded for a while, and streams of the usual priority have to wait.
  void keep_busy(double duration_s) override {
    constexpr double wave_s = 20e-6;
    constexpr std::size_t waves = 30;
    spin(duration_s);
    GPUGAUGE_CUDA(cudaEventRecord(start_.get(), stream()));
    GPUGAUGE_CUDA(cudaStreamWaitEvent(crowding_stream_.get(), start_.get()));
    tools::occupy<<<waves * resident_blocks(), block_threads, 0, crowding_stream_.get()>>>(
        cycles_in(wave_s));
    GPUGAUGE_CUDA(cudaGetLastError());
    spin(2 * wave_s);
  }

  /// The total is never cleared, since that would delay the kernel which must follow the work.
  PendingDigest digest(Buffers buffers) override {
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const std::size_t words = buffers[i].size_bytes / sizeof(std::uint32_t);
      // Half of the device, so that stray work on another stream cannot hold it back for long.
      const std::size_t blocks =
          std::min(resident_blocks() / 2, blocks_for(words, 8 * block_threads));
      bind_kernel(*this, tools::digest, {blocks, block_threads}, buffers[i], words,
                  (i + 1) * 0x9E3779B97F4A7C15, digest_total_)();
    }
    return [this] {
      const std::uint64_t before = last_total_;
      download(digest_total_, 0, std::as_writable_bytes(std::span(&last_total_, 1)));
      return last_total_ - before;
    };
  }

  void* native_queue() const override { return stream(); }

  Probe copy_probe() override {
    const Buffer from = allocate(copy_probe_bytes(describe()));
    const Buffer to = allocate(from.size_bytes);
    fill(from, 0x9E3779B9);
    return {bind_kernel(*this, tools::copy, grid_over(from), from, to),
            2.0 * static_cast<double>(from.size_bytes)};
  }

  Probe f32_probe() override { return multiply_add_probe<float>(4 * resident_blocks()); }

  /// float16's ceiling is the tensor cores', which cuBLAS measures.
  Probe float_probe(const ElementType& type) override {
    return type == types::f64 ? multiply_add_probe<double>(2 * resident_blocks()) : Probe{};
  }

  Probe empty_probe() override { return {bind_kernel(*this, tools::empty, {})}; }

  std::shared_ptr<void> profiler_range(const std::string& name) override {
    nvtxRangePushA(name.c_str());
    return {nullptr, [](void* /*nothing*/) { nvtxRangePop(); }};
  }

 private:
  template <class Real>
  Probe multiply_add_probe(std::size_t blocks) {
    return {bind_kernel(*this, tools::multiply_and_add<Real>, {blocks, block_threads}, Real{0.5},
                        allocate(sizeof(Real))),
            2.0 * tools::probe_chains * tools::probe_steps * block_threads *
                static_cast<double>(blocks)};
  }

  long long cycles_in(double duration_s) const {
    return static_cast<long long>(duration_s * clock_khz_ * 1e3);
  }

  void spin(double duration_s) {
    bind_kernel(*this, tools::busy, {}, cycles_in(duration_s), busy_ns_)();
  }

  bool can_persist() const { return properties_.persistingL2CacheMaxSize > 0; }

  /// The last case may have asked the cache to favour its own buffers, or to set lines aside.
  void stop_persisting() {
    const cudaStreamAttrValue no_window{};
    GPUGAUGE_CUDA(
        cudaStreamSetAttribute(stream(), cudaStreamAttributeAccessPolicyWindow, &no_window));
    std::size_t now_bytes = 0;
    GPUGAUGE_CUDA(cudaDeviceGetLimit(&now_bytes, cudaLimitPersistingL2CacheSize));
    if (now_bytes == set_aside_bytes_) return;
    GPUGAUGE_CUDA(cudaCtxResetPersistingL2Cache());
    GPUGAUGE_CUDA(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, set_aside_bytes_));
  }

  void transfer(void* to, const void* from, std::size_t size_bytes,
                cudaMemcpyKind direction) const {
    GPUGAUGE_CUDA(cudaMemcpyAsync(to, from, size_bytes, direction, stream()));
    GPUGAUGE_CUDA(cudaStreamSynchronize(stream()));
  }

  std::size_t resident_blocks() const {
    return std::size_t{1} * properties_.multiProcessorCount *
           properties_.maxThreadsPerMultiProcessor / block_threads;
  }

  /// A thread for each 16 bytes.
  static Grid grid_over(const Buffer& buffer) {
    return {buffer.size_bytes / sizeof(uint4) / block_threads, block_threads};
  }

  int ordinal_;
  std::string driver_;
  std::string kernel_code_;
  cudaDeviceProp properties_{};
  int clock_khz_ = 0;
  std::size_t set_aside_bytes_ = 0;
  std::shared_ptr<CUstream_st> stream_;
  std::shared_ptr<CUstream_st> crowding_stream_;
  std::shared_ptr<CUevent_st> start_;
  std::shared_ptr<CUevent_st> stop_;
  Buffer busy_ns_;
  Buffer digest_total_;
  std::uint64_t last_total_ = 0;
  Enqueue evict_;
};

}  // namespace

std::unique_ptr<Device> make_device(int ordinal, const std::string& driver,
                                    const std::string& kernel_code) {
  return std::make_unique<Gpu>(ordinal, driver, kernel_code);
}

bool has_kernels_for(int ordinal) {
  cudaFuncAttributes attributes{};
  const bool has_them = cudaSetDevice(ordinal) == cudaSuccess &&
                        cudaFuncGetAttributes(&attributes, tools::empty) == cudaSuccess;
  static_cast<void>(cudaGetLastError());  // clears it
  return has_them;
}

}  // namespace gpugauge::cuda
