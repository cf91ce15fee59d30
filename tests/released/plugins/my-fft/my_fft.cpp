// Your own implementation of `fft`. gpugauge brings the inputs, the reference and the clock.
#include "embedded/my_fft_cl.hpp"
#include "gpugauge/plugin.hpp"
using namespace gpugauge;

Enqueue bind_radix2(Device& device, unsigned batch, unsigned n, Buffers io);

unsigned length(const Params& params) {
  const std::vector<std::size_t> n = params.shape("n");
  const bool fits = n.size() == 1 && n[0] >= 2 && 512 % n[0] == 0;
  if (fits && params.text("kind") == "c2c" && params.text("type") == "f32") return n[0];
  throw Unsupported("it takes kind=c2c, type=f32, and powers of two from 2 to 512");
}

GPUGAUGE_MODULE(registry) {
#ifdef GPUGAUGE_HAVE_CUDA
  const auto on_cuda = [](cuda::Device& device, const Params& params, Buffers io) {
    return bind_radix2(device, params.count("batch"), length(params), io);
  };
  registry.add(cuda::implementation("fft", "mine", "radix 2 in shared memory", on_cuda));
#endif
#ifdef GPUGAUGE_HAVE_OPENCL
  const auto on_opencl = [](opencl::Device& device, const Params& params, Buffers io) {
    const std::size_t threads = length(params) / 2;
    return opencl::bind_kernel(device, device.build(embedded::my_fft_cl, ""), "radix2",
                               params.count("batch") * threads, threads, io[0], io[1]);
  };
  registry.add(opencl::implementation("fft", "mine", "radix 2 in local memory", on_opencl));
#endif
}
