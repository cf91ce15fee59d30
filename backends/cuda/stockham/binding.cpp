#include <future>

#include "compiler.hpp"
#include "fft_plan/intermediates.hpp"
#include "launcher.hpp"

namespace gpugauge::cuda {
namespace {

Enqueue prepare(Device& device, const Params& params, Buffers buffers) {
  const cudaDeviceProp& properties = device.properties();
  const fft::Limits limits = limits_of(properties);
  const std::vector<fft::Launch> launches =
      fft::plan_launches(fft::transform_of(params), limits,
                         {.units = static_cast<std::size_t>(properties.multiProcessorCount),
                          .cache_bytes = static_cast<std::size_t>(properties.l2CacheSize)});

  std::vector<std::future<CompiledLaunch>> compiling;
  std::vector<fft::Stage> last_stages;
  for (const fft::Launch& launch : launches) {
    compiling.push_back(std::async(std::launch::async, [&] {
      return CompiledLaunch(launch, limits, properties.major * 10 + properties.minor);
    }));
    last_stages.push_back(launch.stages.back());
  }
  const std::vector<Buffer> chain = fft::chain_of_buffers(device, buffers, last_stages);

  std::vector<Enqueue> steps;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    steps.push_back(bind_launch(device, compiling[i].get(), chain[i], chain[i + 1]));
  }
  return in_sequence(std::move(steps));
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::implementation("fft", "stockham",
                                    "ours: mixed radix, compiled for each problem", cuda::prepare));
  registry.add(Library{"cuda", "nvrtc", cuda::nvrtc_version});
}
