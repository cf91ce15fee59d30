#pragma once

#include <memory>
#include <stockham.hpp>
#include <string>
#include <vector>

namespace stockham {

using Bytes = std::vector<unsigned char>;

class TestDevice {
 public:
  virtual ~TestDevice() = default;
  [[nodiscard]] virtual bool is_gpu() const = 0;
  /// Uploads the buffers, plans, runs and downloads. In place, it leaves `input` alone.
  virtual void transform(const Transform& transform, std::size_t alternative, Bytes& input,
                         Bytes& output, Bytes& filter) = 0;
};

/// The first CUDA device, and the first OpenCL GPU or else the first OpenCL device.
const std::vector<std::unique_ptr<TestDevice>>& test_devices();

/// What NVIDIA's OpenCL driver makes of the plan's first kernel. Empty without that driver.
std::string ptx_from_opencl(const Transform& transform);

}  // namespace stockham
