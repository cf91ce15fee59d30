// Your own implementation of `fft`. gpugauge brings the inputs, the reference and the clock.
#include "embedded/my_fft_cl.hpp"
#include "gpugauge/plugin.hpp"
using namespace gpugauge;

// In my_fft.cu.
Enqueue bind_radix2(Device& device, unsigned batch, unsigned n, Buffers buffers);

// The length of a row. A problem that the kernels cannot do is reported as unsupported.
unsigned row_length(const Params& params) {
  const std::vector<std::size_t> shape = params.shape("n");
  const bool fits = shape.size() == 1 && shape[0] >= 2 && 512 % shape[0] == 0;
  if (!fits || params.text("kind") != "c2c" || params.text("type") != "f32") {
    throw Unsupported("it takes kind=c2c, type=f32, and powers of two from 2 to 512");
  }
  return shape[0];
}

// Each function below prepares one problem, and returns the launch that gpugauge checks and times.
GPUGAUGE_MODULE(registry) {
#ifdef GPUGAUGE_HAVE_CUDA
  const auto on_cuda = [](cuda::Device& device, const Params& params, Buffers buffers) {
    return bind_radix2(device, params.count("batch"), row_length(params), buffers);
  };
  registry.add(cuda::implementation("fft", "mine", "radix 2 in shared memory", on_cuda));
#endif
#ifdef GPUGAUGE_HAVE_OPENCL
  const auto on_opencl = [](opencl::Device& device, const Params& params, Buffers buffers) {
    const std::size_t group_size = row_length(params) / 2;
    const std::size_t global_size = params.count("batch") * group_size;
    const cl::Program program = device.build(embedded::my_fft_cl, "");
    const Buffer& input = buffers[0];
    const Buffer& output = buffers[1];
    return opencl::bind_kernel(device, program, "radix2", global_size, group_size, input, output);
  };
  registry.add(opencl::implementation("fft", "mine", "radix 2 in local memory", on_opencl));
#endif
}
