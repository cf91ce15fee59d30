#pragma once

#include <fmt/format.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <utility>

#include "common/fft_binding.hpp"
#include "common/vkfft_library.hpp"

namespace gpugauge::fft::vkfft {

inline std::string version() {
  const int number = VkFFTGetVersion();
  return fmt::format("{}.{}.{}", number / 10000, number / 100 % 100, number % 100);
}

/// What makes a plan VkFFT's own convolution.
struct Convolving {
  /// One for each row, with the spectra's padding.
  Buffer filters{};
  /// For real data, whose spectra do not fit in the output.
  Buffer spectra{};
};

/// A VkFFT application. It keeps pointers to its handles, so it stays where it was made.
class Plan {
  /// `void*` on CUDA, `cl_mem` on OpenCL.
  using Memory = std::remove_pointer_t<decltype(VkFFTConfiguration::buffer)>;

 public:
  /// `configuration` names the device, by pointers that must outlive the plan.
  Plan(VkFFTConfiguration configuration, const Transform& whole, const Buffer& in,
       const Buffer& out, const Convolving& convolving = {})
      : inverse_(whole.is_inverse()),
        // VkFFT's "input" is always the real side, to which c2r returns.
        input_(whole.kind == Kind::c2r ? out : in),
        main_(whole.kind == Kind::c2r ? in : out),
        output_(out),
        filters_(convolving.filters) {
    const Transform transform = without_unit_axes(whole);
    describe_shape(configuration, transform);
    configuration.doublePrecision = transform.is_f64;
    configuration.performR2C = !transform.is_complex();
    configuration.buffer = &main_.memory;
    configuration.bufferSize = &main_.size_bytes;
    if (!transform.is_in_place) {
      configuration.inverseReturnToInputBuffer = transform.kind == Kind::c2r;
      configuration.isInputFormatted = 1;
      configuration.inputBufferStride[0] = configuration.size[0];
      configuration.inputBuffer = &input_.memory;
      configuration.inputBufferSize = &input_.size_bytes;
    }
    if (convolving.filters.handle) {
      describe_convolution(configuration, convolving);
    } else {
      configuration.makeForwardPlanOnly = !inverse_;
      configuration.makeInversePlanOnly = inverse_;
    }
    // Without its tables it takes twiddles from the hardware's fast sine, and misses the limit.
    configuration.useLUT = 1;
    // A failed initialisation has cleaned up after itself.
    check(initialize(application_, configuration), "initializeVkFFT");
  }
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;
  ~Plan() { destroy(application_); }

  void enqueue(const VkFFTLaunchParams& launch) {
    check(append(application_, inverse_, launch), "VkFFTAppend");
  }

  /// The kernels that each axis takes, fastest axis first.
  [[nodiscard]] std::vector<std::uint64_t> passes() const {
    return {plan().numAxisUploads, plan().numAxisUploads + application_.configuration.FFTdim};
  }

  /// A convolution pairs bins with the wrong ones of the filter on an axis of several passes, and
  /// where lines share a block.
  [[nodiscard]] bool keeps_bins_in_order() const {
    return std::ranges::max(passes()) == 1 && !splits_real_rows(plan()) &&
           (application_.configuration.FFTdim > 1 || block_rows() == 1);
  }

  [[nodiscard]] std::uint64_t scratch_bytes() const {
    const VkFFTConfiguration& made = application_.configuration;
    return made.allocateTempBuffer != 0 ? made.tempBufferSize[0] : 0;
  }

  /// The rows that one block takes, if VkFFT spreads the rows over several launches; else 1.
  [[nodiscard]] std::size_t block_rows_of_split_grid() const {
    // From 1.3 on, the rows go along the grid's long side.
    if (VkFFTGetVersion() >= 10300 || application_.configuration.FFTdim > 1) return 1;
    const std::size_t rows = block_rows();
    const bool split = blocks_for(plan().actualFFTSizePerAxis[0][1], rows) >
                       application_.configuration.maxComputeWorkGroupCount[1];
    return plan().numAxisUploads[0] == 1 && split ? rows : 1;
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

  [[nodiscard]] const VkFFTPlan& plan() const {
    return *(inverse_ ? application_.localFFTPlan_inverse : application_.localFFTPlan);
  }

  /// Version 1.3 renamed the member.
  static bool splits_real_rows(const auto& made) {
    if constexpr (requires { made.multiUploadR2C; }) {
      return made.multiUploadR2C != 0;
    } else {
      return made.bigSequenceEvenR2C != 0;
    }
  }

  [[nodiscard]] std::size_t block_rows() const {
    const VkFFTAxis& axis = plan().axes[0][0];
    const VkFFTSpecializationConstantsLayout& kernel = axis.specializationConstants;
    return axis.axisBlock[kernel.axisSwapped != 0 ? 0 : 1] *
           (kernel.mergeSequencesR2C != 0 ? 2 : 1);
  }

  static void describe_shape(VkFFTConfiguration& configuration, const Transform& transform) {
    if (transform.shape.back() == 1) throw Unsupported("VkFFT has no transform of length 1");
    if (transform.layout == Layout::rows) {
      configuration.FFTdim = transform.shape.size();
      std::reverse_copy(transform.shape.begin(), transform.shape.end(), configuration.size);
      configuration.numberBatches = transform.batch;
      return;
    }
    if (!transform.is_complex()) throw Unsupported("VkFFT's real axis must be the fastest");
    // Columns are a picture whose fastest axis is left out.
    configuration.FFTdim = 2;
    configuration.size[0] = transform.batch;
    configuration.size[1] = transform.shape.front();
    configuration.omitDimension[0] = 1;
  }

  void describe_convolution(VkFFTConfiguration& configuration, const Convolving& convolving) {
    configuration.performConvolution = 1;
    configuration.normalize = 1;
    configuration.kernel = &filters_.memory;
    configuration.kernelSize = &filters_.size_bytes;
    // Its way back ignores `numberBatches`.
    (configuration.FFTdim == 1 ? configuration.size[1] : configuration.coordinateFeatures) =
        std::exchange(configuration.numberBatches, 1);
    // This keeps each line in a block of its own.
    if (configuration.FFTdim == 1) configuration.aimThreads = 1;
    if (configuration.performR2C == 0) return;
    // The product is stored with the output's stride, and read back with the spectra's.
    configuration.bufferStride[0] = configuration.size[0];
    main_ = Side(convolving.spectra);
    configuration.isOutputFormatted = 1;
    configuration.outputBufferStride[0] = configuration.size[0];
    configuration.outputBuffer = &output_.memory;
    configuration.outputBufferSize = &output_.size_bytes;
  }

  static void check(VkFFTResult status, const char* call) {
    if (status == VKFFT_SUCCESS) return;
    const std::string message =
        fmt::format("{} failed with VkFFT error {}", call, static_cast<int>(status));
    switch (status) {
      case VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH_R2C:
        throw Unsupported(
            "VkFFT has no odd real transform that outgrows local memory (error 3003)");
      case VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH:
        throw Unsupported("VkFFT cannot split this length on this device (error 3002)");
      case VKFFT_ERROR_MALLOC_FAILED:
      case VKFFT_ERROR_FAILED_TO_ALLOCATE:
      case VKFFT_ERROR_FAILED_TO_ALLOCATE_MEMORY:
        throw OutOfMemory(message);
      default:
        throw std::runtime_error(message);
    }
  }

  bool inverse_;
  Side input_;
  Side main_;
  Side output_;
  Side filters_;
  VkFFTApplication application_{};
};

/// A plan and its launch, with the device's handles that both point to.
struct BoundPlan {
  std::shared_ptr<const Plan> plan;
  Enqueue launch;

  [[nodiscard]] Prepared prepared(const std::string& what, std::uint64_t more_bytes = 0) const {
    return described(
        launch, fmt::format("VkFFT {}, passes by axis: {}", what, fmt::join(plan->passes(), "+")),
        plan->scratch_bytes() + more_bytes);
  }
};

template <class BackendDevice>
using Bind = BoundPlan (*)(BackendDevice&, const Transform&, const Buffer& in, const Buffer& out,
                           const Convolving&);

/// Version 1.2 cannot convolve real lines, or lengths that need Bluestein's algorithm. Pictures
/// go along the grid's third axis, which must not take several launches.
inline bool offers_convolution(const Transform& forward) {
  constexpr std::size_t most_planes = 65535;
  const std::size_t rank = forward.shape.size();
  const std::size_t planes = forward.batch * (rank == 3 ? std::ranges::max(forward.shape) : 1);
  return VkFFTGetVersion() < 10300 && forward.shape.back() > 1 && has_only_small_primes(forward) &&
         (rank == 1 ? forward.is_complex() : planes <= most_planes);
}

/// VkFFT's own convolution, which multiplies between the transforms of the last axis without
/// leaving the kernel. Nothing if it cannot plan this one.
template <class Steps, Bind<typename Steps::Device> bind>
std::optional<Prepared> own_convolution(typename Steps::Device& device, const Transform& forward,
                                        Buffers buffers) {
  if (!offers_convolution(forward)) return std::nullopt;
  // A block that is not full still reads its missing lines' filters.
  constexpr std::size_t largest_block_bytes = 1U << 20U;
  const std::size_t spectra_bytes = forward.batch * forward.points() * 2 * forward.real_bytes();
  const Convolving convolving{device.allocate(spectra_bytes + largest_block_bytes),
                              forward.is_complex() ? Buffer{} : device.allocate(spectra_bytes)};
  const BoundPlan own = bind(device, forward, buffers[convolve::input_buffer],
                             buffers[convolve::output_buffer], convolving);
  if (!own.plan->keeps_bins_in_order()) return std::nullopt;
  const Enqueue repeat =
      Steps::repeat_filter(device, forward, convolving.filters, buffers[convolve::filter_buffer]);
  return chained(
      {described(repeat, "a copy of the filter for each row", convolving.filters.size_bytes),
       own.prepared("convolution", convolving.spectra.size_bytes)});
}

/// Where its own convolution does not apply, `plan`'s transforms go around a product.
template <class Steps, Binder<typename Steps::Device> plan, Bind<typename Steps::Device> bind>
Prepared prepare_convolve(typename Steps::Device& device, const Params& params, Buffers buffers) {
  if (!params.has("product") || params.text("product") == "own") {
    const Transform forward = without_unit_axes(convolve::convolution_of(params).forward);
    if (std::optional<Prepared> own = own_convolution<Steps, bind>(device, forward, buffers)) {
      own->alternatives = {{{"product", "own"}}, {{"product", "apart"}}};
      return *own;
    }
  }
  return Pipelines<Steps>{plan}.convolve(device, params, buffers);
}

}  // namespace gpugauge::fft::vkfft
