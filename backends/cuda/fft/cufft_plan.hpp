#pragma once

#include <cufft.h>
#include <cufftXt.h>
#include <fmt/core.h>

#include <bit>

#include "cuda/fft/binding.hpp"

#define GPUGAUGE_CUFFT(call) gpugauge::cuda::cufft::check((call), #call)

namespace gpugauge::cuda::cufft {

inline void check(cufftResult status, std::string_view call) {
  if (status == CUFFT_SUCCESS) return;
  const std::string message = fmt::format("{} failed with cuFFT status {}",
                                          call.substr(0, call.find('(')), static_cast<int>(status));
  if (status == CUFFT_ALLOC_FAILED) throw OutOfMemory(message);
  if (status == CUFFT_NOT_SUPPORTED) throw Unsupported(message + " (CUFFT_NOT_SUPPORTED)");
  throw std::runtime_error(message);
}

struct Handle {
  Handle() { GPUGAUGE_CUFFT(cufftCreate(&value)); }
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() { cufftDestroy(value); }

  cufftHandle value = 0;
};

inline cudaDataType data_type(const ElementType& real, bool is_complex) {
  if (real == types::f16) return is_complex ? CUDA_C_16F : CUDA_R_16F;
  if (real == types::bf16) return is_complex ? CUDA_C_16BF : CUDA_R_16BF;
  if (real == types::f32) return is_complex ? CUDA_C_32F : CUDA_R_32F;
  if (real == types::f64) return is_complex ? CUDA_C_64F : CUDA_R_64F;
  throw Unsupported("cuFFT does not take " + std::string(real.name));
}

inline void require_offered(const Device& device, const fft::Transform& transform) {
  fft::require_separate_columns(transform);
  if (!transform.half_type) return;
  if (!std::has_single_bit(transform.points()) || transform.shape.back() == 1) {
    throw Unsupported("in half precision cuFFT takes only powers of two, from 2");
  }
  if (transform.layout == fft::Layout::columns && !transform.is_complex()) {
    throw Unsupported("in half precision cuFFT takes no strides on real data");
  }
  if (transform.half_type == types::bf16 && device.properties().major < 8) {
    throw Unsupported("cuFFT's bfloat16 needs compute capability 8.0");
  }
}

/// `customise` gets the handle before the plan is made, which is when callbacks are set.
inline Prepared prepare(Device& device, const fft::Transform& whole, const Buffer& in,
                        const Buffer& out, const std::function<void(cufftHandle)>& customise) {
  const fft::Transform transform = fft::without_unit_axes(whole);
  require_offered(device, transform);
  const auto plan = std::make_shared<Handle>();
  GPUGAUGE_CUFFT(cufftSetAutoAllocation(plan->value, 0));
  customise(plan->value);

  std::vector<long long> shape(transform.shape.begin(), transform.shape.end());
  const auto batch = static_cast<long long>(transform.batch);
  // Without these extents cuFFT ignores the strides, and takes rows that are padded as ours are.
  long long* extents = transform.layout == fft::Layout::columns ? shape.data() : nullptr;
  const long long stride = extents == nullptr ? 1 : batch;
  const ElementType real = transform.real_type();
  std::size_t scratch_bytes = 0;
  GPUGAUGE_CUFFT(cufftXtMakePlanMany(plan->value, static_cast<int>(shape.size()), shape.data(),
                                     extents, stride, 1,
                                     data_type(real, transform.kind != fft::Kind::r2c), extents,
                                     stride, 1, data_type(real, transform.kind != fft::Kind::c2r),
                                     batch, &scratch_bytes, data_type(real, true)));
  const Buffer scratch = scratch_bytes == 0 ? Buffer{} : device.allocate(scratch_bytes);
  if (scratch_bytes != 0) GPUGAUGE_CUFFT(cufftSetWorkArea(plan->value, scratch.as<void>()));
  GPUGAUGE_CUFFT(cufftSetStream(plan->value, device.stream()));

  const int direction = transform.is_inverse() ? CUFFT_INVERSE : CUFFT_FORWARD;
  return fft::described(
      [plan, scratch, in, out, direction] {
        GPUGAUGE_CUFFT(cufftXtExec(plan->value, in.as<void>(), out.as<void>(), direction));
      },
      "cuFFT " + fft::name_of(transform), scratch_bytes);
}

inline Prepared plan(Device& device, const fft::Transform& transform, const Buffer& in,
                     const Buffer& out) {
  return prepare(device, transform, in, out, [](cufftHandle /*plan*/) {});
}

}  // namespace gpugauge::cuda::cufft
