#include <cublas_v2.h>
#include <fmt/core.h>

#include <climits>

#include "common/textbook_tables.hpp"
#include "cuda/fft/binding.hpp"

#define GPUGAUGE_CUBLAS(call) check_cublas((call), #call)

namespace gpugauge::cuda {
namespace {

void check_cublas(cublasStatus_t status, std::string_view call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(
      fmt::format("{} failed: {}", call.substr(0, call.find('(')), cublasGetStatusString(status)));
}

/// cuBLAS is column-major, so it works out outputᵀ = weightsᵀ · inputᵀ, a slice of terms at a time.
/// Its default math mode keeps every operand in full precision.
template <class Real, class Gemm>
void multiply(Gemm gemm, cublasHandle_t handle, const fft::DftMatrix& dft, int rows, const Real* in,
              Real* out) {
  const Real one = 1;
  const auto columns = static_cast<int>(dft.columns);
  for (std::size_t term = 0; term < dft.terms; term += fft::longest_slice) {
    const auto slice = static_cast<int>(std::min(fft::longest_slice, dft.terms - term));
    const Real kept = term == 0 ? 0 : 1;
    GPUGAUGE_CUBLAS(gemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, columns, rows, slice, &one,
                         dft.weights.as<Real>() + term * dft.pitch, static_cast<int>(dft.pitch),
                         in + term, static_cast<int>(dft.terms), &kept, out, columns));
  }
}

Enqueue plan_cublas(Device& device, const fft::Transform& transform, const Buffer& in,
                    const Buffer& out) {
  if (transform.batch > INT_MAX) throw Unsupported("cuBLAS counts rows in 32 bits");
  const fft::DftMatrix dft = fft::upload_dft_matrix(device, transform);
  cublasHandle_t created = nullptr;
  GPUGAUGE_CUBLAS(cublasCreate(&created));
  const std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  GPUGAUGE_CUBLAS(cublasSetStream(handle.get(), device.stream()));
  return [handle, dft, in, out, rows = static_cast<int>(transform.batch), f64 = transform.is_f64] {
    if (f64) {
      multiply(cublasDgemm, handle.get(), dft, rows, in.as<double>(), out.as<double>());
    } else {
      multiply(cublasSgemm, handle.get(), dft, rows, in.as<float>(), out.as<float>());
    }
  };
}

std::string version() {
  const auto part = [](libraryPropertyType which) {
    int number = 0;
    GPUGAUGE_CUBLAS(cublasGetProperty(which, &number));
    return number;
  };
  return fmt::format("{}.{}.{}", part(MAJOR_VERSION), part(MINOR_VERSION), part(PATCH_LEVEL));
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::fft_implementation("cublas", "the DFT as a matrix product, by cuBLAS",
                                        cuda::plan_cublas));
  registry.add(Library{"cuda", "cublas", cuda::version});
}
