#include "fft_plan/intermediates.hpp"
#include "fft_plan/plan.hpp"
#include "gpugauge/opencl.hpp"
#include "source.hpp"

namespace gpugauge::opencl {
namespace {

constexpr cl_uint nvidia_vendor_id = 0x10DE;

bool is_nvidia(const cl::Device& device) {
  return device.getInfo<CL_DEVICE_VENDOR_ID>() == nvidia_vendor_id;
}

fft::Limits limits_of(const cl::Device& device) {
  const std::size_t local_bytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
  const bool is_cpu = device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU;
  // PoCL's local memory follows the CPU's cache; one figure gives every CPU the same plans.
  const std::size_t block_bytes =
      std::min<std::size_t>(local_bytes, is_cpu ? 128U << 10U : local_bytes);
  return {
      .block_threads = std::min<std::size_t>(1024, device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()),
      .block_shared_bytes = block_bytes,
      // OpenCL does not tell. NVIDIA gives a work-group only part of what there is.
      .unit_shared_bytes = block_bytes * (is_nvidia(device) ? 4 : 2),
      .can_split_exchange = !is_cpu,
      .is_cpu = is_cpu};
}

Enqueue prepare(Device& device, const Params& params, Buffers buffers) {
  const fft::Transform transform = fft::transform_of(params);
  if (transform.is_f64) require_f64(device);
  const fft::Limits limits = limits_of(device.device());
  const std::vector<fft::Stage> stages = fft::plan_stages(transform, limits);

  const std::vector<Buffer> chain = fft::chain_of_buffers(device, buffers, stages);
  std::vector<Enqueue> launches;
  for (std::size_t i = 0; i < stages.size(); ++i) {
    const fft::Stage& stage = stages[i];
    const fft::Specialisation specialisation = fft::specialise(stage, limits);
    // The drivers keep compiled programs on disk themselves.
    const cl::Program program =
        device.build(stockham_source(specialisation, is_nvidia(device.device())), "-w");
    const std::size_t threads = stage.schedule.threads();
    launches.push_back(bind_kernel(
        device, program, "stage", stage.tiles_in(stage.rows) * threads, threads, chain[i],
        chain[i + 1], upload_table(device, specialisation.tables.bytes), cl_ulong{stage.rows}));
  }
  return in_sequence(std::move(launches));
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  registry.add(gpugauge::opencl::implementation("fft", "stockham",
                                                "ours: mixed radix, compiled for each problem",
                                                gpugauge::opencl::prepare));
}
