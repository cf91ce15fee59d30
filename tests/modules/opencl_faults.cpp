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
}
