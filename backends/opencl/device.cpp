#include "device.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include "common/nvidia.hpp"
#include "embedded/device_tools_cl.hpp"
#include "gpugauge/host.hpp"
#include "gpugauge/probe_sizes.hpp"
#include "queue_clock.hpp"

namespace gpugauge::opencl {
namespace {

constexpr std::size_t most_kept_programs = 16;
constexpr std::size_t probe_chains = 4;
constexpr std::size_t probe_steps = 4096;

cl::Buffer retained(const Buffer& buffer) {
  return cl::Buffer(memory(buffer), /*retainObject=*/true);
}

class QueueDevice : public Device {
 public:
  QueueDevice(const cl::Device& device, const DeviceInfo& info)
      : device_(device), info_(info), units_(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()) {}

  [[nodiscard]] const cl::Device& device() const override { return device_; }
  [[nodiscard]] const cl::Context& context() const override { return context_; }
  [[nodiscard]] const cl::CommandQueue& queue() const override { return queue_; }
  [[nodiscard]] DeviceInfo describe() const override { return info_; }
  [[nodiscard]] std::unique_ptr<Sensors> sensors() const override {
    return nvidia::sensors_of(info_.card);
  }

  void activate() override {
    if (queue_() != nullptr) return;
    with_status([this] {
      context_ = cl::Context(device_);
      queue_ = cl::CommandQueue(context_, device_, CL_QUEUE_PROFILING_ENABLE);
    });
  }

  cl::Program build(std::string_view source, const std::string& options) override {
    const std::string key = options + '\n' + std::string(source);
    if (programs_.contains(key)) return programs_.at(key);
    if (programs_.size() == most_kept_programs) programs_.clear();
    cl::Program program(context_, std::string(source));
    try {
      program.build(device_, ("-cl-std=CL1.2 " + options).c_str());
    } catch (const cl::BuildError& error) {
      if (error.err() == CL_OUT_OF_HOST_MEMORY) throw;
      throw std::runtime_error(fmt::format("clBuildProgram failed with {}: {}",
                                           status_text(error.err()),
                                           program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
    }
    return programs_[key] = program;
  }

  Buffer allocate(std::size_t size_bytes) override {
    if (size_bytes > info_.max_buffer_bytes) {
      throw OutOfMemory("a single buffer on " + info_.id, size_bytes, info_.max_buffer_bytes);
    }
    // Drivers allocate on first use, too late to call the case skipped, so we count the bytes.
    if (*used_bytes_ + size_bytes > info_.memory_bytes) {
      throw OutOfMemory("free memory on " + info_.id, size_bytes,
                        info_.memory_bytes - *used_bytes_);
    }
    const cl::Buffer buffer =
        with_status([&] { return cl::Buffer(context_, CL_MEM_READ_WRITE, size_bytes); });
    *used_bytes_ += size_bytes;
    return {{buffer(), [kept = buffer, size_bytes,
                        used = used_bytes_](void* /*handle*/) { *used -= size_bytes; }},
            size_bytes};
  }

  Buffer slice(const Buffer& whole, std::size_t offset_bytes, std::size_t size_bytes) override {
    const cl_buffer_region region{offset_bytes, size_bytes};
    const cl::Buffer part = with_status([&] {
      return retained(whole).createSubBuffer(CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                             &region);
    });
    return {{part(), [kept = part, parent = whole](void* /*handle*/) {}}, size_bytes};
  }

  std::shared_ptr<std::byte> allocate_host(std::size_t size_bytes) override {
    if (info_.type == DeviceType::cpu) return allocate_pages(size_bytes);
    return with_status([&] {
      const cl::Buffer buffer(context_, CL_MEM_ALLOC_HOST_PTR, size_bytes);
      cl_int status = CL_SUCCESS;
      void* mapped = clEnqueueMapBuffer(queue_(), buffer(), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                        0, size_bytes, 0, nullptr, nullptr, &status);
      if (status == CL_MAP_FAILURE) {
        throw OutOfMemory(
            fmt::format("page-locking {} bytes failed with {}", size_bytes, status_text(status)));
      }
      if (status != CL_SUCCESS) throw cl::Error(status, "clEnqueueMapBuffer");
      // A deleter cannot report; a broken queue fails the next checked call.
      return std::shared_ptr<std::byte>(
          static_cast<std::byte*>(mapped), [queue = queue_, kept = buffer](std::byte* start) {
            clEnqueueUnmapMemObject(queue(), kept(), start, 0, nullptr, nullptr);
            clFinish(queue());
          });
    });
  }

  void upload(ConstBytes from, const Buffer& to, std::size_t offset_bytes) override {
    with_status([&] {
      queue_.enqueueWriteBuffer(retained(to), CL_FALSE, offset_bytes, from.size(), from.data());
      queue_.finish();  // a blocking write may return before the device has the data
    });
  }

  void download(const Buffer& from, std::size_t offset_bytes, Bytes to) override {
    with_status([&] {
      queue_.enqueueReadBuffer(retained(from), CL_TRUE, offset_bytes, to.size(), to.data());
    });
  }

  void fill(const Buffer& buffer, std::uint32_t word) override {
    with_status([&] { queue_.enqueueFillBuffer(retained(buffer), word, 0, buffer.size_bytes); });
  }

  void copy(const Buffer& from, const Buffer& to) override {
    with_status(
        [&] { queue_.enqueueCopyBuffer(retained(from), retained(to), 0, 0, from.size_bytes); });
  }

  void evict_cache() override {
    with_status([this] {
      if (!evict_) {
        const Buffer zeros = allocate(eviction_bytes(info_));
        fill(zeros, 0);
        evict_ = bind_kernel(*this, tools(), "read_all", zeros.size_bytes / sizeof(cl_uint4),
                             group(), zeros);
      }
      evict_();
    });
  }

  void finish() override {
    with_status([this] { queue_.finish(); });
  }

  Sample time(const Enqueue& work, double lead_s) override {
    return with_status([&] { return clock().time(work, lead_s); });
  }

  void keep_busy(double duration_s) override {
    with_status([&] {
      clock().keep_busy(duration_s);
      queue_.flush();
    });
  }

  /// The totals are never cleared, since that would delay the kernel which must follow the work.
  PendingDigest digest(Buffers buffers) override {
    const bool is_cpu = info_.type == DeviceType::cpu;
    const std::size_t group_items = is_cpu ? 1 : group();
    if (!digest_totals_.handle) digest_totals_ = upload_table(*this, last_totals_);
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      const cl_ulong words = buffers[i].size_bytes / sizeof(cl_uint);
      const cl_ulong items = group_items * std::min(4 * units_, blocks_for(words, 2048));
      const cl_ulong each = blocks_for(words, items);
      const Enqueue launch =
          bind_tool("digest", items, group_items, buffers[i], words, each, is_cpu ? each : 1,
                    is_cpu ? 1 : items, cl_ulong{(i + 1) * 0x9E3779B97F4A7C15}, digest_totals_);
      with_status(launch);
    }
    return [this] {
      const std::array before = last_totals_;
      download(digest_totals_, 0, std::as_writable_bytes(std::span(last_totals_)));
      return std::uint64_t{last_totals_[1] - before[1]} << 32U | (last_totals_[0] - before[0]);
    };
  }

  [[nodiscard]] void* native_queue() const override { return queue_(); }

  Probe copy_probe() override {
    const Buffer from = allocate(copy_probe_bytes(info_));
    fill(from, 0x9E3779B9);
    return {bind_tool("copy", from.size_bytes / sizeof(cl_uint4), group(), from,
                      allocate(from.size_bytes)),
            2.0 * static_cast<double>(from.size_bytes)};
  }

  Probe f32_probe() override { return multiply_add_probe(tools()); }

  Probe float_probe(const ElementType& type) override {
    const bool is_f64 = type == types::f64;
    // CPUs emulate float16, and plain multiply-adds are not the ceiling beside tensor cores.
    const bool is_telling = is_f64 || (info_.type == DeviceType::gpu && !info_.matrix_units);
    return is_telling && has_extension(device_, is_f64 ? "cl_khr_fp64" : "cl_khr_fp16")
               ? multiply_add_probe(build_tools(is_f64 ? "double" : "half"))
               : Probe{};
  }

  Probe empty_probe() override { return {bind_tool("empty", 1, 1)}; }

 private:
  [[nodiscard]] std::size_t probe_lanes() const { return info_.type == DeviceType::gpu ? 2 : 16; }

  [[nodiscard]] std::size_t group() const {
    return std::min<std::size_t>(256, device_.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>());
  }

  QueueClock& clock() { return clock_ ? *clock_ : clock_.emplace(queue_, tools()); }

  cl::Program build_tools(std::string_view probe_number) {
    return build(embedded::device_tools_cl,
                 fmt::format("-DPROBE_NUMBER={0} -DPROBE_VECTOR={0}{1} -DPROBE_CHAINS={2} "
                             "-DPROBE_STEPS={3}",
                             probe_number, probe_lanes(), probe_chains, probe_steps));
  }

  const cl::Program& tools() {
    if (tools_() == nullptr) tools_ = build_tools("float");
    return tools_;
  }

  Probe multiply_add_probe(const cl::Program& program) {
    const std::size_t items = (info_.type == DeviceType::gpu ? 8192 : 256) * units_;
    const Buffer never_written = allocate(sizeof(cl_double16));
    return {with_status([&] {
              return bind_kernel(*this, program, "multiply_and_add", items, group(), 0.5F,
                                 never_written);
            }),
            2.0 * static_cast<double>(items * probe_lanes() * probe_chains * probe_steps)};
  }

  template <class... Arguments>
  Enqueue bind_tool(const char* name, std::size_t items, std::size_t group_items,
                    const Arguments&... arguments) {
    return with_status(
        [&] { return bind_kernel(*this, tools(), name, items, group_items, arguments...); });
  }

  cl::Device device_;
  DeviceInfo info_;
  std::size_t units_;
  cl::Context context_;
  cl::CommandQueue queue_;
  std::shared_ptr<std::uint64_t> used_bytes_ = std::make_shared<std::uint64_t>(0);
  cl::Program tools_;
  std::optional<QueueClock> clock_;
  Enqueue evict_;
  Buffer digest_totals_;
  std::array<cl_uint, 2> last_totals_{};
  /// The latest, by source and options: a short case is prepared once for each placement.
  std::map<std::string, cl::Program> programs_;
};

}  // namespace

std::unique_ptr<Device> make_device(const cl::Device& device, const DeviceInfo& info) {
  return std::make_unique<QueueDevice>(device, info);
}

}  // namespace gpugauge::opencl
