#include <cublasLt.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "gpugauge/cuda.hpp"
#include "workloads/gemm.hpp"

#define GPUGAUGE_CUBLASLT(call) check_lt((call), #call)

namespace gpugauge::cuda {
namespace {

/// What NVIDIA recommends from Hopper on.
constexpr std::uint64_t workspace_bytes = std::uint64_t{32} << 20U;
constexpr std::size_t most_algorithms = 8;

void check_lt(cublasStatus_t status, std::string_view call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string message =
      fmt::format("{} failed: {}", call.substr(0, call.find('(')), cublasLtGetStatusString(status));
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw OutOfMemory(message);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) {
    throw Unsupported("cuBLASLt lacks this product: " + message);
  }
  throw std::runtime_error(message);
}

struct Arithmetic {
  std::string_view type;
  cudaDataType input;
  cudaDataType output;
  cublasComputeType_t sums;
  cudaDataType factors;
  int least_capability;
};

constexpr std::array<Arithmetic, 7> arithmetics{{
    {"f64", CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F, CUDA_R_64F, 0},
    {"f32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F, CUDA_R_32F, 0},
    {"tf32", CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F, 80},
    {"f16", CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_32F, CUDA_R_32F, 53},
    {"bf16", CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F, 80},
    {"f8", CUDA_R_8F_E4M3, CUDA_R_16BF, CUBLAS_COMPUTE_32F, CUDA_R_32F, 89},
    {"i8", CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I, CUDA_R_32I, 61},
}};

/// Calls `create(&handle, arguments...)`.
template <class Object, class Create, class... Arguments>
std::shared_ptr<Object> created(Create create, cublasStatus_t (*destroy)(Object*),
                                Arguments... arguments) {
  Object* handle = nullptr;
  check_lt(create(&handle, arguments...), "making a cuBLASLt descriptor");
  return {handle, destroy};
}

/// cuBLAS is column-major, so it works out cᵀ = b · aᵀ, with b stored transposed.
class Multiplier {
 public:
  Multiplier(Device& device, const gemm::Product& product, bool sums_quickly)
      : stream_(device.stream()),
        arithmetic_(*std::ranges::find(arithmetics, product.type, &Arithmetic::type)) {
    if (device.properties().major * 10 + device.properties().minor < arithmetic_.least_capability) {
      throw Unsupported("the card has no " + product.type);
    }
    workspace_ = device.allocate(workspace_bytes);
    handle_ = created(cublasLtCreate, cublasLtDestroy);
    operation_ = created(cublasLtMatmulDescCreate, cublasLtMatmulDescDestroy, arithmetic_.sums,
                         arithmetic_.factors);
    const auto set = [&](cublasLtMatmulDescAttributes_t name, auto value) {
      GPUGAUGE_CUBLASLT(
          cublasLtMatmulDescSetAttribute(operation_.get(), name, &value, sizeof(value)));
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, CUBLAS_OP_T);
    if (sums_quickly) set(CUBLASLT_MATMUL_DESC_FAST_ACCUM, std::int8_t{1});
    const auto layout = [](cudaDataType type, std::size_t rows, std::size_t columns) {
      return created(cublasLtMatrixLayoutCreate, cublasLtMatrixLayoutDestroy, type, rows, columns,
                     static_cast<std::int64_t>(rows));
    };
    a_ = layout(arithmetic_.input, product.k, product.m);
    b_ = layout(arithmetic_.input, product.k, product.n);
    c_ = layout(arithmetic_.output, product.n, product.m);
  }

  /// The heuristics' best first.
  [[nodiscard]] std::vector<cublasLtMatmulHeuristicResult_t> algorithms() const {
    const auto wishes = created(cublasLtMatmulPreferenceCreate, cublasLtMatmulPreferenceDestroy);
    const auto wish = [&](cublasLtMatmulPreferenceAttributes_t name, auto value) {
      GPUGAUGE_CUBLASLT(
          cublasLtMatmulPreferenceSetAttribute(wishes.get(), name, &value, sizeof(value)));
    };
    wish(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, workspace_bytes);
    // The other schemes round partial sums to a half type.
    if (arithmetic_.output != arithmetic_.factors) {
      wish(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    }
    std::vector<cublasLtMatmulHeuristicResult_t> found(most_algorithms);
    int count = 0;
    GPUGAUGE_CUBLASLT(cublasLtMatmulAlgoGetHeuristic(handle_.get(), operation_.get(), b_.get(),
                                                     a_.get(), c_.get(), c_.get(), wishes.get(),
                                                     most_algorithms, found.data(), &count));
    if (count == 0) throw Unsupported("cuBLASLt has no algorithm for this product");
    found.resize(count);
    return found;
  }

  void enqueue(const cublasLtMatmulAlgo_t& algorithm, const Buffer& a, const Buffer& b,
               const Buffer& c) const {
    const double zero = 0;  // Its bits are 0 in every type.
    const double one_f64 = 1;
    const float one_f32 = 1;
    const std::int32_t one_i32 = 1;
    const void* one = &one_f32;
    if (arithmetic_.factors == CUDA_R_64F) one = &one_f64;
    if (arithmetic_.factors == CUDA_R_32I) one = &one_i32;
    GPUGAUGE_CUBLASLT(cublasLtMatmul(handle_.get(), operation_.get(), one, b.as<void>(), b_.get(),
                                     a.as<void>(), a_.get(), &zero, c.as<void>(), c_.get(),
                                     c.as<void>(), c_.get(), &algorithm, workspace_.as<void>(),
                                     workspace_bytes, stream_));
  }

 private:
  cudaStream_t stream_;
  Arithmetic arithmetic_;
  Buffer workspace_;
  std::shared_ptr<cublasLtContext> handle_;
  std::shared_ptr<cublasLtMatmulDescOpaque_t> operation_;
  std::shared_ptr<cublasLtMatrixLayoutOpaque_t> a_, b_, c_;
};

Prepared prepare_product(Device& device, const Params& params, Buffers io) {
  const Multiplier multiplier(device, gemm::product_of(params), /*sums_quickly=*/false);
  const auto algorithms = multiplier.algorithms();
  const std::size_t rank = params.has("heuristic") ? params.count("heuristic") : 0;
  if (rank >= algorithms.size()) throw Unsupported("cuBLASLt has no such algorithm here");
  Prepared prepared = [multiplier, chosen = algorithms[rank].algo, a = io[gemm::a_buffer],
                       b = io[gemm::b_buffer],
                       c = io[gemm::c_buffer]] { multiplier.enqueue(chosen, a, b, c); };
  prepared.scratch_bytes = workspace_bytes;
  for (std::int64_t other = 1; other < std::ssize(algorithms); ++other) {
    prepared.alternatives.push_back({{"heuristic", other}});
  }
  return prepared;
}

/// Its tiles fill every multiprocessor equally, and zeros draw the least power.
MatrixProbe byte_probe(const std::string& type) {
  const auto make = [type](gpugauge::Device& any) -> Probe {
    auto& device = static_cast<Device&>(any);
    const gemm::Product product{4096, std::size_t{128} * device.properties().multiProcessorCount,
                                8192, type};
    const auto zeros = [&](std::size_t size_bytes) {
      Buffer matrix = device.allocate(size_bytes);
      device.fill(matrix, 0);
      return matrix;
    };
    try {
      const Multiplier multiplier(device, product, /*sums_quickly=*/type == "f8");
      return {[multiplier, chosen = multiplier.algorithms().front().algo,
               a = zeros(product.m * product.k), b = zeros(product.n * product.k),
               c = zeros(product.m * product.n * product.output_type().size_bytes())] {
                multiplier.enqueue(chosen, a, b, c);
              },
              2.0 * static_cast<double>(product.m * product.n * product.k)};
    } catch (const Unsupported&) {
      return {};
    }
  };
  return {"cuda", gemm::Product{.type = type}.input_type(), make};
}

}  // namespace
}  // namespace gpugauge::cuda

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(cuda::implementation("gemm", "cublas", "cuBLASLt, with its heuristics' best",
                                    cuda::prepare_product));
  registry.add(cuda::byte_probe("f8"));
  registry.add(cuda::byte_probe("i8"));
}
