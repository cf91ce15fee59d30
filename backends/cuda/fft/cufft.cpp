#include "cuda/fft/cufft_plan.hpp"

namespace gpugauge::cuda {
namespace {

std::string version() {
  int number = 0;
  GPUGAUGE_CUFFT(cufftGetVersion(&number));
  return fmt::format("{}.{}.{}", number / 1000, number / 100 % 10, number % 100);
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  fft::add_library<cuda::FftSteps>(
      registry, {"cufft", "NVIDIA's cuFFT", cuda::cufft::plan,
                 fft::every_layout({types::f32, types::f64, types::f16, types::bf16})});
  registry.add(Library{"cuda", "cufft", cuda::version});
}
