#pragma once

#include <functional>
#include <memory>
#include <stockham.hpp>
#include <string>
#include <vector>

#include "target.hpp"

namespace stockham {

using Bytes = std::vector<unsigned char>;

/// OpenCL has only the first way.
enum class Launching { own_stream, default_stream, graph };

/// Runs one plan many times, each into an output of so many floats, and returns them all.
using SharedPlan =
    std::function<std::vector<float>(std::vector<float>& input, std::size_t, Launching)>;

class TestDevice {
 public:
  virtual ~TestDevice() = default;
  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual Target target() const = 0;
  /// Uploads the buffers, plans, runs and downloads. In place, it leaves `input` alone.
  virtual void transform(const Transform& transform, std::size_t alternative, Bytes& input,
                         Bytes& output, Bytes& filter) = 0;
  virtual SharedPlan share(const Transform& transform) = 0;
};

/// The first CUDA device, and the first OpenCL GPU or else the first OpenCL device.
const std::vector<std::unique_ptr<TestDevice>>& test_devices();

/// Above 0, OpenCL allows each kernel only work-groups of this size, and refuses to launch more.
inline std::size_t kernel_limit = 0;

/// What NVIDIA's OpenCL driver makes of the plan's first kernel. Empty without that driver.
std::string ptx_from_opencl(const Transform& transform);

}  // namespace stockham
