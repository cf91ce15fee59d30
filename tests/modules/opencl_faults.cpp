#include "embedded/opencl_faults_cl.hpp"
#include "gpugauge/opencl.hpp"
#include "workloads/copy.hpp"

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  const auto add = [&](const char* name, const char* kernel) {
    registry.add(opencl::implementation(
        "copy", name, "for the harness's tests",
        [kernel](opencl::Device& device, const Params& params, Buffers buffers) {
          constexpr std::size_t group_items = 8;
          return opencl::bind_kernel(device, device.build(embedded::opencl_faults_cl, ""), kernel,
                                     params.count("n"), group_items, buffers[copy::values_buffer],
                                     buffers[copy::output_buffer]);
        }));
  };
  add("reads-past", "reads_past");
  add("races", "races");

  const auto on_side_queue = [&](const char* name, bool forks, bool joins) {
    const auto prepare = [=](opencl::Device& device, const Params& params, Buffers buffers) {
      cl::Kernel kernel(device.build(embedded::opencl_faults_cl, ""), "slow");
      for (const cl_uint i : {0, 1}) kernel.setArg(i, cl::Buffer(opencl::memory(buffers[i]), true));
      kernel.setArg(2, cl_uint{20'000});
      return [=, n = params.count("n"), timed = device.queue(),
              side = cl::CommandQueue(device.context(), device.device())] {
        std::vector<cl::Event> fork(forks ? 1 : 0);
        std::vector<cl::Event> done(1);
        if (forks) timed.enqueueMarkerWithWaitList(nullptr, fork.data());
        timed.flush();
        side.enqueueNDRangeKernel(kernel, cl::NullRange, n, n / 4, &fork, done.data());
        side.flush();
        if (joins) timed.enqueueBarrierWithWaitList(&done);
      };
    };
    registry.add(opencl::implementation("copy", name, "for the harness's tests", prepare));
  };
  on_side_queue("side-free", false, false);
  on_side_queue("side-forked", true, false);
  on_side_queue("side-joined-only", false, true);
  on_side_queue("side-proper", true, true);
}
