#include <optional>

#include "common/vkfft_plan.hpp"
#include "cuda/fft/binding.hpp"

namespace gpugauge::cuda {
namespace {

struct BoundPlan {
  CUdevice device = 0;
  cudaStream_t stream = nullptr;
  std::optional<fft::vkfft::Plan> plan;
};

Enqueue plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                   const Buffer& out);

Enqueue plan_rows(Device& device, fft::Transform transform, const Buffer& in, const Buffer& out,
                  std::size_t first_row, std::size_t rows) {
  const auto part_of = [&](const Buffer& buffer, std::size_t row_reals) {
    const std::size_t row_bytes = row_reals * transform.real_bytes();
    return device.slice(buffer, first_row * row_bytes, rows * row_bytes);
  };
  transform.batch = rows;
  return plan_vkfft(device, transform, part_of(in, transform.input_reals()),
                    part_of(out, transform.output_reals()));
}

Enqueue plan_vkfft(Device& device, const fft::Transform& transform, const Buffer& in,
                   const Buffer& out) {
  const auto bound = std::make_shared<BoundPlan>();
  if (cuCtxGetDevice(&bound->device) != CUDA_SUCCESS) {
    throw std::runtime_error("cuCtxGetDevice found no current device");
  }
  bound->stream = device.stream();
  VkFFTConfiguration configuration{};
  configuration.device = &bound->device;
  configuration.stream = &bound->stream;
  configuration.num_streams = 1;
  bound->plan.emplace(configuration, transform, in, out);

  // Past 65,535 blocks VkFFT launches several times, but its test for the last row forgets the
  // earlier launches, and a block that is not full runs off the buffers. The last rows go apart.
  const std::size_t block_rows = bound->plan->block_rows_of_split_grid();
  if (fft::without_unit_axes(transform).shape.size() > 1 || transform.batch % block_rows == 0) {
    return [bound] { bound->plan->enqueue({}); };
  }
  // A multiple of 1024 rows also starts a slice on a page.
  const std::size_t last_rows = transform.batch % (1024 * block_rows);
  const std::size_t first_rows = transform.batch - last_rows;
  return in_sequence({plan_rows(device, transform, in, out, 0, first_rows),
                      plan_rows(device, transform, in, out, first_rows, last_rows)});
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::fft_implementation("vkfft", "VkFFT, with twiddle tables", cuda::plan_vkfft));
  registry.add(Library{"cuda", "vkfft", fft::vkfft::version});
}
