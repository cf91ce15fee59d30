#pragma once

#include <complex>
#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

/// Checks and times one launch inside your own program. docs/google-benchmark.md is the guide.
namespace gpugauge {

/// The name of T as an element, such as "f32". Specialise it for your half type: "f16" or "bf16".
template <class T>
std::string element_name() {
  const std::string bits = std::to_string(8 * sizeof(T));
  if constexpr (std::is_floating_point_v<T>) return "f" + bits;
  if constexpr (std::is_integral_v<T>) return (std::is_signed_v<T> ? "i" : "u") + bits;
  if constexpr (std::is_same_v<T, std::complex<float>>) return "complex-f32";
  return std::is_same_v<T, std::complex<double>> ? "complex-f64" : "";
}

/// The arrays on the device, for one call. They may lie elsewhere in the next.
struct Arrays {
  std::vector<std::pair<std::string, void*>> handles{};

  /// `get<float*>("x")` on CUDA and the CPU, and `get<cl_mem>("x")` on OpenCL.
  template <class Handle>
  [[nodiscard]] Handle get(const std::string& name) const {
    for (const auto& [known, handle] : handles) {
      if (known == name) return static_cast<Handle>(handle);
    }
    throw std::invalid_argument("the trial has no array called " + name);
  }
};

struct Outcome {
  /// As in a report: "pass", "wrong" or "error".
  std::string status{};
  std::string message{};
  /// The relative L2 error, or the count of integers that differ, and its limit.
  double error = 0;
  double limit = 0;
  double time_s = 0;
  std::size_t bytes = 0;
  /// The device, and any flags on the time.
  std::string label{};

  explicit operator bool() const { return status == "pass"; }
  friend std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
    return stream << outcome.status << ": " << outcome.message;
  }
};

class __attribute__((visibility("default"))) Trial {
 public:
  /// Enqueues the work on `queue()`, and need not wait for it.
  using Launch = std::function<void(const Arrays&)>;

  /// A copy of one array. An output that has an input's name is computed in place.
  struct Array {
    std::string name{};
    std::string type{};
    std::vector<std::byte> bytes{};
    /// For an expected output: the type that the kernel writes, and the limit if it is stated.
    std::string written_type{};
    std::optional<double> limit{};
  };

  /// "cuda", "opencl" or "cpu" is that backend's first device, a GPU if it has one. An id, such as
  /// "cuda:1", is that device. Throws if it is not there.
  explicit Trial(const std::string& device);

  /// A `cudaStream_t`, or a `cl_command_queue`, which also tells its context and its device.
  template <class Queue>
  [[nodiscard]] Queue queue() const {
    return static_cast<Queue>(queue_);
  }

  /// `values` is a std::vector, or anything else with data() and size().
  template <class Values>
  Trial& input(std::string name, const Values& values) {
    inputs_.push_back(copy_of(std::move(name), values));
    return *this;
  }

  /// The right answer. `expect<float>("y", doubles)` is for a kernel that writes a narrower type.
  /// `limit` is a relative L2 error, and 0 means exact.
  template <class Written = void, class Values>
  Trial& expect(std::string name, const Values& values, std::optional<double> limit = {}) {
    Array& output = outputs_.emplace_back(copy_of(std::move(name), values));
    output.written_type = output.type;
    if constexpr (!std::is_void_v<Written>) output.written_type = element_name<Written>();
    output.limit = limit;
    return *this;
  }

  /// Leaves the cache as the last call left it, in place of evicting it before each.
  Trial& warm_cache() {
    is_warm_ = true;
    return *this;
  }

  /// The check alone, for a test: `EXPECT_TRUE(outcome) << outcome`.
  [[nodiscard]] Outcome check(const Launch& launch) const { return run(launch, false); }
  [[nodiscard]] Outcome time(const Launch& launch) const { return run(launch, true); }

  /// The device and the arrays' sizes.
  [[nodiscard]] std::string description() const;

 private:
  template <class Values>
  static Array copy_of(std::string name, const Values& values) {
    using Element = std::remove_cv_t<std::remove_pointer_t<decltype(std::data(values))>>;
    static_assert(std::is_trivially_copyable_v<Element>);
    const auto* first = reinterpret_cast<const std::byte*>(std::data(values));
    return {std::move(name),
            element_name<Element>(),
            {first, first + std::size(values) * sizeof(Element)}};
  }

  [[nodiscard]] Outcome run(const Launch& launch, bool is_timed) const;

  std::string backend_;
  std::string device_;
  std::string label_;
  void* queue_ = nullptr;
  bool is_warm_ = false;
  std::vector<Array> inputs_;
  std::vector<Array> outputs_;
};

}  // namespace gpugauge
