#include <cufft.h>
#include <cufftXt.h>
#include <fmt/core.h>

#include "cuda/fft/binding.hpp"

#define GPUGAUGE_CUFFT(call) check_cufft((call), #call)

namespace gpugauge::cuda {
namespace {

void check_cufft(cufftResult status, std::string_view call) {
  if (status == CUFFT_SUCCESS) return;
  throw std::runtime_error(fmt::format("{} failed with cuFFT status {}",
                                       call.substr(0, call.find('(')), static_cast<int>(status)));
}

struct Plan {
  Plan() { GPUGAUGE_CUFFT(cufftCreate(&handle)); }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { cufftDestroy(handle); }

  cufftHandle handle = 0;
};

cufftType type_of(const fft::Transform& transform) {
  if (transform.is_complex()) return transform.is_f64 ? CUFFT_Z2Z : CUFFT_C2C;
  if (transform.is_inverse()) return transform.is_f64 ? CUFFT_Z2D : CUFFT_C2R;
  return transform.is_f64 ? CUFFT_D2Z : CUFFT_R2C;
}

Enqueue plan_cufft(Device& device, const fft::Transform& whole, const Buffer& in,
                   const Buffer& out) {
  const fft::Transform transform = fft::without_unit_axes(whole);
  const auto plan = std::make_shared<Plan>();
  std::vector<long long> shape(transform.shape.begin(), transform.shape.end());
  std::size_t scratch_bytes = 0;
  GPUGAUGE_CUFFT(cufftSetAutoAllocation(plan->handle, 0));
  GPUGAUGE_CUFFT(cufftMakePlanMany64(plan->handle, static_cast<int>(shape.size()), shape.data(),
                                     nullptr, 1, 0, nullptr, 1, 0, type_of(transform),
                                     static_cast<long long>(transform.batch), &scratch_bytes));
  const Buffer scratch = scratch_bytes == 0 ? Buffer{} : device.allocate(scratch_bytes);
  if (scratch_bytes != 0) GPUGAUGE_CUFFT(cufftSetWorkArea(plan->handle, scratch.as<void>()));
  GPUGAUGE_CUFFT(cufftSetStream(plan->handle, device.stream()));

  const int direction = transform.is_inverse() ? CUFFT_INVERSE : CUFFT_FORWARD;
  return [plan, scratch, in, out, direction] {
    GPUGAUGE_CUFFT(cufftXtExec(plan->handle, in.as<void>(), out.as<void>(), direction));
  };
}

std::string version() {
  int number = 0;
  GPUGAUGE_CUFFT(cufftGetVersion(&number));
  return fmt::format("{}.{}.{}", number / 1000, number / 100 % 10, number % 100);
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::fft_implementation("cufft", "NVIDIA's cuFFT", cuda::plan_cufft));
  registry.add(Library{"cuda", "cufft", cuda::version});
}
