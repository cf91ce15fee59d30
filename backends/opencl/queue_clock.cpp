#include "queue_clock.hpp"

#include <algorithm>

#include "gpugauge/host.hpp"

namespace gpugauge::opencl {
namespace {

constexpr cl_uint calibration_steps = 1U << 18U;

double seconds_between(cl_ulong start_ns, cl_ulong end_ns) {
  return static_cast<double>(static_cast<std::int64_t>(end_ns - start_ns)) * 1e-9;
}

cl_ulong start_ns(const cl::Event& event) {
  return event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
}
cl_ulong end_ns(const cl::Event& event) {
  return event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
}

}  // namespace

QueueClock::QueueClock(cl::CommandQueue queue, const cl::Program& tools)
    : queue_(std::move(queue)),
      empty_(tools, "empty"),
      busy_(tools, "busy"),
      busy_sink_(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE, sizeof(cl_uint)) {
  busy_.setArg(1, busy_sink_);
  // On the host's clock, since the device's may be broken. The first launch also compiles.
  launch_busy(1).wait();
  for (cl_uint steps = 1024, tries_left = 3; tries_left > 0;) {
    const Stopwatch host;
    launch_busy(steps).wait();
    const double elapsed_s = host.elapsed_s();
    steps_per_s_ = std::max(steps_per_s_, steps / elapsed_s);
    // A simulator, such as Oclgrind, would take seconds over the full length.
    const bool is_long_enough = steps >= calibration_steps || elapsed_s > 0.05;
    tries_left -= is_long_enough ? 1 : 0;
    steps *= is_long_enough ? 1 : 4;
  }
}

Sample QueueClock::time(const Enqueue& work, double lead_s) {
  Sample sample;
  const Stopwatch host;
  const cl::Event busy = keep_busy(lead_s);
  const cl::Event before = launch_one(empty_);
  work();
  const cl::Event after = launch_one(empty_);
  queue_.flush();
  sample.enqueue_s = host.elapsed_s();
  queue_.finish();
  sample.host_s = host.elapsed_s();
  sample.device_s = seconds_between(end_ns(before), start_ns(after));
  sample.busy_s = std::max(0.0, seconds_between(start_ns(busy), end_ns(busy)));
  return sample;
}

cl::Event QueueClock::keep_busy(double duration_s) {
  return launch_busy(static_cast<cl_uint>(duration_s * steps_per_s_));
}

cl::Event QueueClock::launch_one(const cl::Kernel& kernel) {
  cl::Event event;
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange, 1, 1, nullptr, &event);
  return event;
}

cl::Event QueueClock::launch_busy(cl_uint steps) {
  busy_.setArg(0, steps);
  return launch_one(busy_);
}

}  // namespace gpugauge::opencl
