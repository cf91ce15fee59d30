#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "gpugauge/device.hpp"
#include "gpugauge/problem.hpp"

namespace gpugauge {

/// Raised whenever the layout of a type in these headers changes.
inline constexpr std::uint32_t binary_interface_version = 1;

struct Implementation {
  std::string workload{};
  std::string backend{};
  std::string name{};
  std::string summary{};
  /// Plans, compiles and allocates, then returns the work, or throws Unsupported. The buffers do
  /// not hold the input yet.
  std::function<Enqueue(Device&, const Params&, Buffers)> prepare{};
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
};

/// A library whose version is reported with each of a backend's devices.
struct Library {
  std::string backend{};
  std::string name{};
  std::function<std::string()> version{};
};

/// What the loaded modules offer.
struct Registry {
  std::vector<Workload> workloads;
  std::vector<Backend> backends;
  std::vector<Implementation> implementations;
  std::vector<Library> libraries;

  void add(Workload workload) { workloads.push_back(std::move(workload)); }
  void add(Backend backend) { backends.push_back(std::move(backend)); }
  void add(Implementation implementation) { implementations.push_back(std::move(implementation)); }
  void add(Library library) { libraries.push_back(std::move(library)); }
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
