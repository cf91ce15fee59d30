#include "workloads/convolve.hpp"

#include "fft/check.hpp"
#include "fft/hermitian.hpp"
#include "fft/signals.hpp"
#include "fft/storage.hpp"
#include "fft/workload.hpp"

namespace gpugauge::convolve {
namespace {

template <class Real>
class ConvolveProblem final : public Problem {
  using Number = fft::Wide<Real>;

 public:
  explicit ConvolveProblem(const ProblemSpec& spec)
      : spec_(spec), convolution_(convolution_of(spec.params)) {}

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    const fft::Transform& forward = convolution_.forward;
    return {fft::input_spec(forward), fft::output_spec(convolution_.inverse()),
            array_spec("filter", Role::input, complex_of(forward.real_type()),
                       forward.spectrum_shape())};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return fft::reference_transform_bytes(convolution_.forward) +
           fft::reference_transform_bytes(convolution_.inverse());
  }

  void generate(std::span<Bytes> initial) override {
    const fft::Transform& forward = convolution_.forward;
    const std::span<Real> input = view_as<Real>(initial[input_buffer]);
    const std::span<Real> filter = view_as<Real>(initial[filter_buffer]);
    fft::fill_uniform(Random(spec_.seed), input);
    fft::fill_uniform(Random(spec_.seed, 1), filter);
    if (!forward.is_complex()) fft::make_hermitian({.shape = forward.shape}, filter);

    const fft::HostArray<Number> spectra = fft::reference_transform<Real>(forward, input);
    const auto points = static_cast<Number>(forward.points());
    exact_ = fft::reference_transform_of<Real>(
        convolution_.inverse(), [&](std::size_t row, std::size_t first, std::span<Number> to) {
          const Number* bins = &spectra.span()[row * filter.size() + first];
          const Real* gains = &filter[first];
          for (std::size_t i = 0; i < to.size(); i += 2) {
            to[i] = (bins[i] * gains[i] - bins[i + 1] * gains[i + 1]) / points;
            to[i + 1] = (bins[i] * gains[i + 1] + bins[i + 1] * gains[i]) / points;
          }
        });
  }

  /// Two transforms, and a complex product for each bin.
  [[nodiscard]] Work work() const override {
    const fft::Transform& forward = convolution_.forward;
    Work work{.flops = 2 * fft::conventional_flops(forward) + 6 * forward.batch * forward.bins()};
    for (const BufferSpec& spec : buffers()) work.bytes += spec.size_bytes;
    return work;
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return fft::check_output<Real>(convolution_.inverse(), exact_.span(),
                                   view_as<Real>(results[output_buffer]),
                                   {.transforms = 2, .limit = spec_.limit});
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    return fft::write_arrays(stem, buffers(), results);
  }

 private:
  ProblemSpec spec_;
  Convolution convolution_;
  fft::HostArray<Number> exact_;
};

std::unique_ptr<Problem> make_problem(const ProblemSpec& spec) {
  fft::require_three_axes_at_most(spec.params);
  if (convolution_of(spec.params).forward.is_f64) {
    return std::make_unique<ConvolveProblem<double>>(spec);
  }
  return std::make_unique<ConvolveProblem<float>>(spec);
}

std::uint64_t row_bytes(const Params& params) {
  const fft::Transform forward = convolution_of(params).forward;
  return checked_size(forward.input_reals(), forward.real_bytes());
}

}  // namespace

Workload workload() {
  return {.name = "convolve",
          .summary = "circular convolution of rows or pictures with one filter, by FFT",
          .parameters = {fft::shape_parameter(),
                         {.name = "batch",
                          .default_value = std::int64_t{512},
                          .main = true,
                          .help = "the number of rows, or a size of input such as 512MiB",
                          .unit_bytes = row_bytes},
                         {.name = "data",
                          .kind = ParameterKind::choice,
                          .default_value = "real",
                          .main = true,
                          .help = "what the rows and the filter hold",
                          .choices = {"real", "complex"}},
                         {.name = "type",
                          .kind = ParameterKind::choice,
                          .default_value = "f32",
                          .main = true,
                          .help = "the precision",
                          .choices = {"f32", "f64"}}},
          .make_problem = make_problem};
}

}  // namespace gpugauge::convolve
