#pragma once

#include <fmt/core.h>

#include <memory>
#include <stdexcept>

#include "common/fft_binding.hpp"
#include "common/vkfft_library.hpp"

namespace gpugauge::fft::vkfft {

inline std::string version() {
  const int number = VkFFTGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

/// A VkFFT application. It keeps pointers to its handles, so it stays where it was made.
class Plan {
  /// `void*` on CUDA, `cl_mem` on OpenCL.
  using Memory = std::remove_pointer_t<decltype(VkFFTConfiguration::buffer)>;

 public:
  /// `configuration` names the device, by pointers that must outlive the plan.
  Plan(VkFFTConfiguration configuration, const Transform& whole, const Buffer& in,
       const Buffer& out)
      : inverse_(whole.is_inverse()),
        // VkFFT's "input" is always the real side, to which c2r returns.
        input_(whole.kind == Kind::c2r ? out : in),
        main_(whole.kind == Kind::c2r ? in : out) {
    const Transform transform = without_unit_axes(whole);
    if (transform.shape.back() == 1) throw Unsupported("VkFFT has no transform of length 1");
    configuration.FFTdim = transform.shape.size();
    std::reverse_copy(transform.shape.begin(), transform.shape.end(), configuration.size);
    configuration.numberBatches = transform.batch;
    configuration.doublePrecision = transform.is_f64;
    configuration.performR2C = !transform.is_complex();
    configuration.makeForwardPlanOnly = !inverse_;
    configuration.makeInversePlanOnly = inverse_;
    configuration.inverseReturnToInputBuffer = transform.kind == Kind::c2r;
    configuration.isInputFormatted = 1;
    configuration.inputBufferStride[0] = transform.shape.back();
    configuration.inputBuffer = &input_.memory;
    configuration.inputBufferSize = &input_.size_bytes;
    configuration.buffer = &main_.memory;
    configuration.bufferSize = &main_.size_bytes;
    // Without its tables it takes twiddles from the hardware's fast sine, and misses the limit.
    configuration.useLUT = 1;

    // A failed initialisation has cleaned up after itself.
    const VkFFTResult status = initialize(application_, configuration);
    if (status == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH_R2C) {
      throw Unsupported("VkFFT has no odd real transform that outgrows local memory (error 3003)");
    }
    check(status, "initializeVkFFT");
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { destroy(application_); }

  void enqueue(const VkFFTLaunchParams& launch) {
    check(append(application_, inverse_, launch), "VkFFTAppend");
  }

  /// The rows that one block takes, if VkFFT spreads the rows over several launches; else 1.
  [[nodiscard]] std::size_t block_rows_of_split_grid() const {
    // From 1.3 on, the rows go along the grid's long side.
    if (VkFFTGetVersion() >= 10300) return 1;
    const VkFFTPlan* plan =
        inverse_ ? application_.localFFTPlan_inverse : application_.localFFTPlan;
    const VkFFTAxis& axis = plan->axes[0][0];
    const VkFFTSpecializationConstantsLayout& kernel = axis.specializationConstants;
    const std::size_t rows =
        axis.axisBlock[kernel.axisSwapped != 0 ? 0 : 1] * (kernel.mergeSequencesR2C != 0 ? 2 : 1);
    const bool split = blocks_for(plan->actualFFTSizePerAxis[0][1], rows) >
                       application_.configuration.maxComputeWorkGroupCount[1];
    return plan->numAxisUploads[0] == 1 && split ? rows : 1;
  }

 private:
  struct Side {
    explicit Side(const Buffer& buffer)
        : owner(buffer),
          memory(static_cast<Memory>(buffer.handle.get())),
          size_bytes(buffer.size_bytes) {}
    Buffer owner;
    Memory memory;
    std::uint64_t size_bytes;
  };

  static void check(VkFFTResult status, const char* call) {
    if (status == VKFFT_SUCCESS) return;
    throw std::runtime_error(
        fmt::format("{} failed with VkFFT error {}", call, static_cast<int>(status)));
  }

  bool inverse_;
  Side input_;
  Side main_;
  VkFFTApplication application_{};
};

}  // namespace gpugauge::fft::vkfft
