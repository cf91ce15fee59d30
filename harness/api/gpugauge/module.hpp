#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "gpugauge/device.hpp"
#include "gpugauge/problem.hpp"

namespace gpugauge {

/// Raised whenever the layout of a type in these headers changes.
inline constexpr std::uint32_t binary_interface_version = 3;

/// What `prepare` returns. Any function that enqueues the work converts to it, and it to `Enqueue`.
struct Prepared {
  Prepared() = default;
  template <class Function>
  requires(!std::same_as<Function, Prepared> && std::convertible_to<Function, Enqueue>)
      Prepared(Function function)
      : work(std::move(function)) {}

  void operator()() const { work(); }

  /// May be empty if there are `alternatives`, which are then always searched.
  Enqueue work{};
  /// For the report: how the work is done, and the device memory that it takes beyond the buffers.
  std::string plan{};
  std::optional<std::uint64_t> scratch_bytes{};
  /// Runs after each call, outside the timed window and before the output is checked.
  Enqueue after{};
  /// Values of tunables. To try one set, the harness calls `prepare` with it added to the Params.
  std::vector<Params> alternatives{};
  /// For work that cannot use the device's queue: it is timed on the host's clock.
  bool is_host_timed = false;
  /// Optional: enqueues the work so many times, as a user's own loop would. `after` follows once.
  std::function<void(std::size_t calls)> repeat{};
};

struct Implementation {
  std::string workload{};
  std::string backend{};
  std::string name{};
  std::string summary{};
  /// Plans, compiles and allocates, then returns the work, or throws Unsupported. The buffers do
  /// not hold the input yet.
  std::function<Prepared(Device&, const Params&, Buffers)> prepare{};
  /// The parameters ("n") and values ("type=f32") that it honours. Any other parameter must have
  /// its default, or the case is `unsupported`. No list means every parameter. A value that is
  /// `opt_in` must always be listed itself.
  std::vector<std::string> honours{};
  /// Optional: compiles for these parameters and tunables ahead of `prepare`, on several threads.
  std::function<void(Device&, const Params&)> precompile{};
  /// Optional: the names and sizes of more buffers for these parameters and tunables. `prepare`
  /// gets them after the problem's, between guard zones of their own.
  std::function<std::vector<BufferSpec>(const Params&)> scratch{};
  /// Set if `prepare` runs the work, as a warm-up does. The inputs then hold another seed's values.
  bool runs_in_setup = false;
};

/// A kernel in a user's file.
struct KernelSource {
  std::filesystem::path file{};
  std::string entry{};
  std::vector<std::string> options{};
};

/// `grid` counts blocks, `block` threads, and `cluster` the blocks that run together.
struct KernelLaunch {
  /// A buffer, a descriptor of one, a pointer to so much local memory, or else a value's bytes.
  struct Argument {
    Buffer buffer{};
    std::vector<std::byte> value{};
    std::size_t local_bytes = 0;
    /// For a tensor map of the buffer: the tile that one copy moves, slowest axis first.
    std::vector<std::size_t> box{};
    std::size_t swizzle_bytes = 0;
  };
  std::vector<std::size_t> grid{};
  std::vector<std::size_t> block{};
  std::size_t shared_bytes = 0;
  std::vector<Argument> arguments{};
  std::vector<std::size_t> cluster{};
  bool is_cooperative = false;
};

struct CompiledKernel {
  /// As the kernel's language writes them, such as "float const*".
  std::vector<std::string> parameter_types{};
  /// Throws if the device cannot launch it so.
  std::function<Prepared(const KernelLaunch&)> bind{};
};

/// Compiles one backend's kernels at run time. Several threads may call it at once.
struct Compiler {
  std::string backend{};
  std::function<CompiledKernel(Device&, const KernelSource&)> compile{};
};

/// Something that cannot run here.
struct Unavailable {
  /// "cuda", or "opencl/clfft".
  std::string what{};
  std::string why{};
  std::string cure{};
};

struct Discovery {
  std::vector<std::unique_ptr<Device>> devices{};
  std::vector<Unavailable> unavailable{};
};

struct Backend {
  std::string name{};
  /// Loads the driver, so it is called in workers only.
  std::function<Discovery()> discover{};
  /// For a GPU that only another backend found: how to make this one see it, or empty if it cannot.
  std::function<std::string(const DeviceInfo&)> cure_for_unseen_gpu{};
  /// What it runs of a bench file: the endings of kernels' files, and the libraries of functions,
  /// as in {".cu", "torch", "cupy"}.
  std::vector<std::string> runs{};
  /// Optional: the `card` of each device that any library has opened in this process. It must not
  /// start a driver.
  std::function<std::vector<std::string>()> open_cards{};
};

/// One kernel, copy or fill that a call launched.
struct KernelRecord {
  std::string name{};
  double time_s = 0;
  std::vector<std::size_t> grid{};
  std::vector<std::size_t> block{};
  std::size_t registers = 0;
  std::size_t shared_bytes = 0;
  std::size_t spill_bytes = 0;
  /// The share of a multiprocessor's threads that its resources let it use.
  double occupancy = 0;
  /// The share of the multiprocessors that get a block.
  double device_share = 0;
};

/// Lists what one call of `work` launches on a device, in order, whichever library launches it.
struct Profiler {
  std::string backend{};
  std::function<std::vector<KernelRecord>(Device&, const Enqueue& work)> profile{};
};

/// A library whose version is reported with each of a backend's devices.
struct Library {
  std::string backend{};
  std::string name{};
  std::function<std::string()> version{};
};

/// A library's matrix product. It sets a device's ceiling for its type if it beats `float_probe`.
struct MatrixProbe {
  std::string backend{};
  ElementType type{};
  std::function<Probe(Device&)> make{};
};

/// What the loaded modules offer.
struct Registry {
  std::vector<Workload> workloads;
  std::vector<Backend> backends;
  std::vector<Implementation> implementations;
  std::vector<Library> libraries;
  std::vector<Compiler> compilers;
  std::vector<MatrixProbe> matrix_probes;
  std::vector<Profiler> profilers;

  void add(Workload workload) { workloads.push_back(std::move(workload)); }
  void add(Backend backend) { backends.push_back(std::move(backend)); }
  void add(Implementation implementation) { implementations.push_back(std::move(implementation)); }
  void add(Library library) { libraries.push_back(std::move(library)); }
  void add(Compiler compiler) { compilers.push_back(std::move(compiler)); }
  void add(MatrixProbe probe) { matrix_probes.push_back(std::move(probe)); }
  void add(Profiler profiler) { profilers.push_back(std::move(profiler)); }
};

/// Also differs when the standard library lays out strings or containers in another way.
inline constexpr std::uint32_t binary_interface =
    binary_interface_version * std::size_t{1'000'000} + sizeof(std::string) * 1000 +
    sizeof(std::vector<int>);

}  // namespace gpugauge

/// Opens a module's one entry point: `GPUGAUGE_MODULE(registry) { registry.add(...); }`.
/// It must not touch a driver, since the supervisor loads modules too.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a parameter's name
#define GPUGAUGE_MODULE(registry)                                                               \
  extern "C" __attribute__((visibility("default"))) std::uint32_t gpugauge_binary_interface() { \
    return gpugauge::binary_interface;                                                          \
  }                                                                                             \
  extern "C" __attribute__((visibility("default"))) void gpugauge_register(                     \
      gpugauge::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
