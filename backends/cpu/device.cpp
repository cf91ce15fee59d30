#include <fmt/core.h>
#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "gpugauge/host.hpp"
#include "gpugauge/module.hpp"
#include "gpugauge/probe_sizes.hpp"
#include "processor.hpp"

namespace gpugauge::cpu {
namespace {

constexpr std::size_t copy_chunk_bytes = std::size_t{4} << 20U;
constexpr std::size_t cache_line_bytes = 64;
constexpr std::size_t probe_steps = 1 << 18;
/// Enough independent sums to fill two AVX-512 pipelines, and few enough for AVX2's registers.
template <class Real>
constexpr std::size_t probe_lanes = 384 / sizeof(Real);

void copy_on_all_cores(const std::byte* from, std::byte* to, std::size_t size_bytes) {
#pragma omp parallel for if (size_bytes > copy_chunk_bytes)
  for (std::size_t begin = 0; begin < size_bytes; begin += copy_chunk_bytes) {
    std::memcpy(to + begin, from + begin, std::min(copy_chunk_bytes, size_bytes - begin));
  }
}

template <class Real>
[[gnu::always_inline]] inline Real multiply_and_add_in(Real factor) {
  std::array<Real, probe_lanes<Real>> sums{};
  for (std::size_t lane = 0; lane < sums.size(); ++lane) sums[lane] = static_cast<Real>(lane);
  for (std::size_t step = 0; step < probe_steps; ++step) {
    // Without this, GCC 14 swaps the loops, which leaves one chain of scalar steps at a time.
#pragma omp simd
    for (std::size_t lane = 0; lane < probe_lanes<Real>; ++lane) {
      sums[lane] = sums[lane] * factor + 1;
    }
  }
  return *std::max_element(sums.begin(), sums.end());
}

// Not every compiler can clone a template for several instruction sets.
#ifdef __x86_64__
#define GPUGAUGE_CLONED __attribute__((target_clones("avx512f", "fma", "default")))
#else
#define GPUGAUGE_CLONED
#endif
GPUGAUGE_CLONED float multiply_and_add(float factor) { return multiply_and_add_in(factor); }
GPUGAUGE_CLONED double multiply_and_add(double factor) { return multiply_and_add_in(factor); }

template <class Real>
Probe multiply_add_probe() {
  const auto work = [] {
#pragma omp parallel
    {
      volatile Real opaque = 0.5;
      opaque = multiply_and_add(opaque);
    }
  };
  return {work, 2.0 * probe_steps * probe_lanes<Real> * omp_get_max_threads()};
}

/// The host. Work runs inside the call that enqueues it, so the host's clock is the device's.
class HostDevice : public Device {
 public:
  HostDevice() {
    const std::uint64_t memory_bytes = system_figure(_SC_PHYS_PAGES) * system_figure(_SC_PAGESIZE);
    const int threads = omp_get_max_threads();
    info_ = {.id = "cpu",
             .type = DeviceType::cpu,
             .name = processor_name(),
             .driver = fmt::format("OpenMP, {} threads", threads),
             .memory_bytes = memory_bytes,
             .max_buffer_bytes = memory_bytes,
             .cache_bytes = processor_cache_bytes(threads),
             .needs_transfers = false,
             .slices_anywhere = true};
  }

  [[nodiscard]] DeviceInfo describe() const override { return info_; }
  void activate() override {}
  void finish() override {}

  Buffer allocate(std::size_t size_bytes) override {
    return {allocate_pages(size_bytes), size_bytes};
  }

  Buffer slice(const Buffer& whole, std::size_t offset_bytes, std::size_t size_bytes) override {
    return {{whole.handle, whole.as<std::byte>() + offset_bytes}, size_bytes};
  }

  std::shared_ptr<std::byte> allocate_host(std::size_t size_bytes) override {
    return allocate_pages(size_bytes);
  }

  void upload(ConstBytes from, const Buffer& to, std::size_t offset_bytes) override {
    copy_on_all_cores(from.data(), to.as<std::byte>() + offset_bytes, from.size());
  }

  void download(const Buffer& from, std::size_t offset_bytes, Bytes to) override {
    copy_on_all_cores(from.as<std::byte>() + offset_bytes, to.data(), to.size());
  }

  void copy(const Buffer& from, const Buffer& to) override {
    copy_on_all_cores(from.as<std::byte>(), to.as<std::byte>(), from.size_bytes);
  }

  void fill(const Buffer& buffer, std::uint32_t word) override {
    auto* words = buffer.as<std::uint32_t>();
#pragma omp parallel for if (buffer.size_bytes > copy_chunk_bytes)
    for (std::size_t i = 0; i < buffer.size_bytes / sizeof(word); ++i) words[i] = word;
  }

  void evict_cache() override {
    if (!eviction_.handle) eviction_ = written_buffer(eviction_bytes(info_));
    const volatile auto* bytes = eviction_.as<unsigned char>();
#pragma omp parallel for
    for (std::size_t i = 0; i < eviction_.size_bytes; i += cache_line_bytes) {
      static_cast<void>(+bytes[i]);
    }
  }

  Sample time(const Enqueue& work, double /*lead_s*/) override {
    const Stopwatch stopwatch;
    work();
    const double elapsed_s = stopwatch.elapsed_s();
    return {.device_s = elapsed_s, .host_s = elapsed_s};
  }

  PendingDigest digest(Buffers buffers) override {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      sum += digest_of_words(
          {buffers[i].as<std::uint32_t>(), buffers[i].size_bytes / sizeof(std::uint32_t)}, i);
    }
    return [sum] { return sum; };
  }

  Probe copy_probe() override {
    const std::size_t size_bytes = copy_probe_bytes(info_);
    return {[this, from = written_buffer(size_bytes), to = written_buffer(size_bytes)] {
              copy(from, to);
            },
            2 * static_cast<double>(size_bytes)};
  }

  Probe f32_probe() override { return multiply_add_probe<float>(); }

  Probe float_probe(const ElementType& type) override {
    return type == types::f64 ? multiply_add_probe<double>() : Probe{};
  }

  /// The host's nearest thing to a launch: waking every thread.
  Probe empty_probe() override {
    return {[] {
#pragma omp parallel
      __asm__ volatile("");
    }};
  }

 private:
  /// Untouched pages are all one page of zeros, which would stay in the cache.
  Buffer written_buffer(std::size_t size_bytes) {
    Buffer buffer = allocate(size_bytes);
    fill(buffer, 1);
    return buffer;
  }

  DeviceInfo info_;
  Buffer eviction_;
};

}  // namespace
}  // namespace gpugauge::cpu

GPUGAUGE_MODULE(registry) {
  const auto discover = [] {
    gpugauge::Discovery discovery;
    discovery.devices.push_back(std::make_unique<gpugauge::cpu::HostDevice>());
    return discovery;
  };
  registry.add(gpugauge::Backend{.name = "cpu", .discover = discover, .runs = {"numpy"}});
}
