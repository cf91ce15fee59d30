#include "opencl/fft/binding.hpp"

// After the C++ bindings, which choose the version of the C headers.
#include <clFFT.h>
#include <fmt/core.h>

#define GPUGAUGE_CLFFT(call) check((call), #call)

namespace gpugauge::opencl {
namespace {

void check(clfftStatus status, std::string_view call) {
  if (status == CLFFT_SUCCESS) return;
  const std::string message = fmt::format("{} failed with clFFT status {}",
                                          call.substr(0, call.find('(')), static_cast<int>(status));
  switch (status) {
    case CLFFT_MEM_OBJECT_ALLOCATION_FAILURE:
    case CLFFT_OUT_OF_HOST_MEMORY:
      throw OutOfMemory(message);
    case CLFFT_BUILD_PROGRAM_FAILURE:
    case CLFFT_INVALID_PROGRAM:  // Planning ignores a failed build, and the launch finds no
                                 // program.
    case CLFFT_INVALID_WORK_GROUP_SIZE:
    case CLFFT_INVALID_WORK_ITEM_SIZE:
      throw Unsupported("the driver rejects clFFT's kernel: " + message);
    case CLFFT_NOTIMPLEMENTED:
      throw Unsupported("clFFT lacks this transform: " + message);
    default:
      throw std::runtime_error(message);
  }
}

void require_offered(const fft::Transform& transform) {
  fft::require_separate_columns(transform);
  if (!fft::has_only_small_primes(transform)) {
    throw Unsupported("clFFT takes no prime factor above 13");
  }
}

struct Plan {
  /// clFFT's first axis is the fastest.
  Plan(const Device& device, const std::vector<std::size_t>& shape) {
    const std::vector<std::size_t> lengths(shape.rbegin(), shape.rend());
    GPUGAUGE_CLFFT(clfftCreateDefaultPlan(&handle, device.context()(),
                                          static_cast<clfftDim>(shape.size()), lengths.data()));
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { clfftDestroyPlan(&handle); }

  clfftPlanHandle handle = 0;
};

/// Real transforms "succeed" with garbage unless every stride is spelled out.
void describe(clfftPlanHandle plan, const fft::Transform& transform) {
  std::vector<std::size_t> input_strides;
  std::vector<std::size_t> output_strides;
  for (const fft::Axis& axis : transform.axes()) {
    input_strides.insert(input_strides.begin(), axis.input_stride);
    output_strides.insert(output_strides.begin(), axis.output_stride);
  }
  const auto rank = static_cast<clfftDim>(transform.shape.size());
  const fft::Axis batch = transform.batch_axis();
  const clfftLayout signal = transform.is_complex() ? CLFFT_COMPLEX_INTERLEAVED : CLFFT_REAL;
  const clfftLayout spectrum = transform.is_complex() ? signal : CLFFT_HERMITIAN_INTERLEAVED;
  const bool inverse = transform.is_inverse();
  GPUGAUGE_CLFFT(clfftSetPlanPrecision(plan, transform.is_f64 ? CLFFT_DOUBLE : CLFFT_SINGLE));
  GPUGAUGE_CLFFT(clfftSetLayout(plan, inverse ? spectrum : signal, inverse ? signal : spectrum));
  GPUGAUGE_CLFFT(
      clfftSetResultLocation(plan, transform.is_in_place ? CLFFT_INPLACE : CLFFT_OUTOFPLACE));
  GPUGAUGE_CLFFT(clfftSetPlanInStride(plan, rank, input_strides.data()));
  GPUGAUGE_CLFFT(clfftSetPlanOutStride(plan, rank, output_strides.data()));
  GPUGAUGE_CLFFT(clfftSetPlanDistance(plan, batch.input_stride, batch.output_stride));
  GPUGAUGE_CLFFT(clfftSetPlanBatchSize(plan, transform.batch));
  GPUGAUGE_CLFFT(clfftSetPlanScale(plan, CLFFT_BACKWARD, 1));
}

Prepared plan_clfft(Device& device, const fft::Transform& whole, const Buffer& in,
                    const Buffer& out) {
  const fft::Transform transform = fft::without_unit_axes(whole);
  require_offered(transform);
  clfftSetupData setup{};
  GPUGAUGE_CLFFT(clfftInitSetupData(&setup));
  GPUGAUGE_CLFFT(clfftSetup(&setup));

  const auto plan = std::make_shared<Plan>(device, transform.shape);
  describe(plan->handle, transform);
  cl::CommandQueue queue = device.queue();
  GPUGAUGE_CLFFT(clfftBakePlan(plan->handle, 1, &queue(), nullptr, nullptr));
  std::size_t scratch_bytes = 0;
  GPUGAUGE_CLFFT(clfftGetTmpBufSize(plan->handle, &scratch_bytes));
  const Buffer scratch = scratch_bytes == 0 ? Buffer{} : device.allocate(scratch_bytes);

  const clfftDirection direction = transform.is_inverse() ? CLFFT_BACKWARD : CLFFT_FORWARD;
  const auto work = [plan, direction, queue, in, out, scratch]() mutable {
    cl_mem from = memory(in);
    cl_mem to = memory(out);
    GPUGAUGE_CLFFT(clfftEnqueueTransform(plan->handle, direction, 1, &queue(), 0, nullptr, nullptr,
                                         &from, &to, memory(scratch)));
  };
  return fft::described(work, "clFFT " + fft::name_of(transform), scratch_bytes);
}

std::string version() {
  cl_uint major = 0;
  cl_uint minor = 0;
  cl_uint patch = 0;
  GPUGAUGE_CLFFT(clfftGetVersion(&major, &minor, &patch));
  return fmt::format("{}.{}.{}", major, minor, patch);
}

}  // namespace
}  // namespace gpugauge::opencl

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  fft::add_library<opencl::FftSteps>(registry, {"clfft", "AMD's clFFT", opencl::plan_clfft});
  registry.add(Library{"opencl", "clfft", opencl::version});
}
