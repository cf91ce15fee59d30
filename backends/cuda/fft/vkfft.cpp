#include <optional>

#include "common/vkfft_plan.hpp"
#include "cuda/fft/binding.hpp"

namespace gpugauge::cuda {
namespace {

struct Handles {
  CUdevice device = 0;
  cudaStream_t stream = nullptr;
  std::optional<fft::vkfft::Plan> plan;
};

fft::vkfft::BoundPlan bind_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                                 const Buffer& out, const fft::vkfft::Convolving& convolving) {
  const auto bound = std::make_shared<Handles>();
  if (cuCtxGetDevice(&bound->device) != CUDA_SUCCESS) {
    throw std::runtime_error("cuCtxGetDevice found no current device");
  }
  bound->stream = device.stream();
  VkFFTConfiguration configuration{};
  configuration.device = &bound->device;
  configuration.stream = &bound->stream;
  configuration.num_streams = 1;
  bound->plan.emplace(configuration, transform, in, out, convolving);
  return {{bound, &*bound->plan}, [bound] { bound->plan->enqueue({}); }};
}

Prepared plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                    const Buffer& out);

Prepared plan_rows(Device& device, fft::Transform transform, const Buffer& in, const Buffer& out,
                   std::size_t first_row, std::size_t rows) {
  const auto part_of = [&, batch = transform.batch](const Buffer& buffer) {
    const std::size_t row_bytes = buffer.size_bytes / batch;
    return device.slice(buffer, first_row * row_bytes, rows * row_bytes);
  };
  transform.batch = rows;
  return plan_vkfft(device, transform, part_of(in), part_of(out));
}

Prepared plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                    const Buffer& out) {
  const fft::vkfft::BoundPlan bound = bind_vkfft(device, transform, in, out, {});
  // Past 65,535 blocks VkFFT launches several times, but its test for the last row forgets the
  // earlier launches, and a block that is not full runs off the buffers. The last rows go apart.
  const std::size_t block_rows = bound.plan->block_rows_of_split_grid();
  if (transform.batch % block_rows == 0) return bound.prepared(fft::name_of(transform));
  // A multiple of 1024 rows also starts a slice on a page.
  const std::size_t last_rows = transform.batch % (1024 * block_rows);
  const std::size_t first_rows = transform.batch - last_rows;
  return fft::chained({plan_rows(device, transform, in, out, 0, first_rows),
                       plan_rows(device, transform, in, out, first_rows, last_rows)});
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  fft::add_library<cuda::FftSteps>(
      registry,
      {.name = "vkfft",
       .summary = "VkFFT, with twiddle tables",
       .plan = cuda::plan_vkfft,
       .convolve =
           fft::vkfft::prepare_convolve<cuda::FftSteps, cuda::plan_vkfft, cuda::bind_vkfft>});
  registry.add(Library{"cuda", "vkfft", fft::vkfft::version});
}
