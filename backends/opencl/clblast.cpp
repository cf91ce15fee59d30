#include "gpugauge/opencl.hpp"
// After the C++ bindings, which choose the version of the C headers.
#include <clblast.h>
#include <fmt/core.h>

#include "workloads/gemm.hpp"

namespace gpugauge::opencl {
namespace {

void check_clblast(clblast::StatusCode status) {
  using enum clblast::StatusCode;
  if (status == kSuccess) return;
  if (status == kNoDoublePrecision) throw Unsupported("the device has no float64");
  const std::string message =
      fmt::format("CLBlast failed with the status {}", static_cast<int>(status));
  if (status == kTempBufferAllocFailure || status == kOpenCLOutOfHostMemory) {
    throw OutOfMemory(message);
  }
  throw std::runtime_error(message);
}

template <class Real>
Prepared bind_product(Device& device, const gemm::Product& product, Buffers io) {
  constexpr auto rows = clblast::Layout::kRowMajor;
  constexpr auto plain = clblast::Transpose::kNo;
  constexpr auto transposed = clblast::Transpose::kYes;
  const std::size_t m = product.m;
  const std::size_t n = product.n;
  const std::size_t k = product.k;
  cl::CommandQueue queue = device.queue();
  // It would otherwise allocate this in every call.
  std::size_t scratch_bytes = 0;
  check_clblast(clblast::GemmTempBufferSize<Real>(rows, plain, transposed, m, n, k, 0, k, 0, k, 0,
                                                  n, &queue(), scratch_bytes));
  const Buffer scratch = scratch_bytes == 0 ? Buffer{} : device.allocate(scratch_bytes);
  Prepared prepared = [=, a = io[gemm::a_buffer], b = io[gemm::b_buffer],
                       c = io[gemm::c_buffer]]() mutable {
    check_clblast(clblast::Gemm<Real>(rows, plain, transposed, m, n, k, 1, memory(a), 0, k,
                                      memory(b), 0, k, 0, memory(c), 0, n, &queue(), nullptr,
                                      memory(scratch)));
  };
  prepared.scratch_bytes = scratch_bytes;
  return prepared;
}

Prepared prepare_product(Device& device, const Params& params, Buffers io) {
  const gemm::Product product = gemm::product_of(params);
  return product.type == "f64" ? bind_product<double>(device, product, io)
                               : bind_product<float>(device, product, io);
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  Implementation clblast =
      opencl::implementation("gemm", "clblast", "CLBlast", opencl::prepare_product);
  // Its float16 product also sums in float16, which is another problem.
  clblast.honours = {"m", "n", "k", "type=f32", "type=f64"};
  registry.add(clblast);
}
