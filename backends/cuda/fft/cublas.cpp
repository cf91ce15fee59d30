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
  const std::string message =
      fmt::format("{} failed: {}", call.substr(0, call.find('(')), cublasGetStatusString(status));
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
  throw std::runtime_error(message);
}

std::shared_ptr<cublasContext> open_cublas(const Device& device) {
  cublasHandle_t created = nullptr;
  GPUGAUGE_CUBLAS(cublasCreate(&created));
  std::shared_ptr<cublasContext> handle(created, cublasDestroy);
  GPUGAUGE_CUBLAS(cublasSetStream(handle.get(), device.stream()));
  return handle;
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

Prepared plan_cublas(Device& device, const fft::Transform& transform, const Buffer& in,
                     const Buffer& out) {
  if (transform.batch > INT_MAX) throw Unsupported("cuBLAS counts rows in 32 bits");
  const fft::DftMatrix dft = fft::upload_dft_matrix(device, transform);
  const std::shared_ptr<cublasContext> handle = open_cublas(device);
  const auto work = [handle, dft, in, out, rows = static_cast<int>(transform.batch),
                     f64 = transform.is_f64] {
    if (f64) {
      multiply(cublasDgemm, handle.get(), dft, rows, in.as<double>(), out.as<double>());
    } else {
      multiply(cublasSgemm, handle.get(), dft, rows, in.as<float>(), out.as<float>());
    }
  };
  return fft::described(
      work, fmt::format("a matrix product in {} slices", blocks_for(dft.terms, fft::longest_slice)),
      dft.weights.size_bytes);
}

/// A product whose tiles fill every multiprocessor equally. Its matrices are zeros, which draw the
/// least power, so that no data runs faster. `one` is 1 in the type of the sums.
template <class Sum>
MatrixProbe product_probe(const ElementType& type, cudaDataType stored, cublasComputeType_t summed,
                          Sum one) {
  const auto make = [=](gpugauge::Device& any) -> Probe {
    auto& device = static_cast<Device&>(any);
    const int rows = 128 * device.properties().multiProcessorCount;
    const int columns = type == types::f64 ? 1024 : 4096;
    const int terms = type == types::f64 ? 4096 : 8192;
    const auto zeros = [&](std::size_t height, std::size_t width) {
      Buffer matrix = device.allocate(height * width * type.size_bytes());
      device.fill(matrix, 0);
      return matrix;
    };
    return {[=, handle = open_cublas(device), a = zeros(terms, rows), b = zeros(terms, columns),
             c = zeros(rows, columns)] {
              const Sum zero{};
              GPUGAUGE_CUBLAS(cublasGemmEx(handle.get(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns,
                                           terms, &one, a.handle.get(), stored, terms,
                                           b.handle.get(), stored, terms, &zero, c.handle.get(),
                                           stored, rows, summed, CUBLAS_GEMM_DEFAULT));
            },
            2.0 * rows * columns * terms};
  };
  return {"cuda", type, make};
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
  registry.add(fft::plain_implementation<cuda::FftSteps>(
      "cublas", "the DFT as a matrix product, by cuBLAS", cuda::plan_cublas));
  registry.add(cuda::product_probe(types::f64, CUDA_R_64F, CUBLAS_COMPUTE_64F, 1.0));
  registry.add(cuda::product_probe(types::f16, CUDA_R_16F, CUBLAS_COMPUTE_32F, 1.0F));
  // GeForce cards sum twice as fast in float16, whose 1 has these bits.
  registry.add(
      cuda::product_probe(types::f16, CUDA_R_16F, CUBLAS_COMPUTE_16F, std::uint16_t{0x3C00}));
  registry.add(Library{"cuda", "cublas", cuda::version});
}
