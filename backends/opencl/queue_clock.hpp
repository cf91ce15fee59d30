#pragma once

#include "gpugauge/opencl.hpp"

namespace gpugauge::opencl {

/// Times from the end of one empty kernel to the start of another, which is what CUDA's events
/// measure. The work's own events would leave out its launch gaps, and markers add some 10 µs.
class QueueClock {
 public:
  /// `tools` is device_tools.cl.
  QueueClock(cl::CommandQueue queue, const cl::Program& tools);

  Sample time(const Enqueue& work, double lead_s);
  cl::Event keep_busy(double duration_s);

 private:
  cl::Event launch_one(const cl::Kernel& kernel);
  cl::Event launch_busy(cl_uint steps);

  cl::CommandQueue queue_;
  cl::Kernel empty_;
  cl::Kernel busy_;
  cl::Buffer busy_sink_;
  double steps_per_s_ = 0;
};

}  // namespace gpugauge::opencl
