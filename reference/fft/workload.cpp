#include "fft/workload.hpp"

#include <cmath>

#include "fft/check.hpp"
#include "fft/input_file.hpp"
#include "fft/npy_file.hpp"
#include "fft/reference_transform.hpp"
#include "fft/signals.hpp"

namespace gpugauge::fft {
namespace {

template <class Real>
class FftProblem final : public Problem {
 public:
  explicit FftProblem(const ProblemSpec& spec)
      : spec_(spec),
        transform_(transform_of(spec.params)),
        input_bytes_(batch_bytes(transform_.input_reals())),
        output_bytes_(batch_bytes(transform_.output_reals())) {
    if (!spec.input.empty()) require_suitable_input(spec);
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    const Role input_role = transform_.kind == Kind::c2r ? Role::consumed : Role::input;
    return {side("input", input_role, transform_.is_inverse()),
            side("output", Role::output, !transform_.is_inverse())};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return std::max(generate_input_bytes(transform_), reference_transform_bytes(transform_));
  }

  void generate(std::span<Bytes> initial) override {
    const std::span<Real> input = view_as<Real>(initial[input_buffer]);
    if (spec_.input.empty()) {
      generate_input(transform_, spec_.params.text("signal"), spec_.seed, input);
    } else {
      read_input(spec_, input);
    }
    exact_ = reference_transform<Real>(transform_, input);
  }

  /// Operations by FFTW's convention: 5·N·log2 N, and half of that for real data.
  [[nodiscard]] Work work() const override {
    const auto points = static_cast<double>(transform_.points());
    const double row_flops = (transform_.is_complex() ? 5 : 2.5) * points * std::log2(points);
    return {.bytes = input_bytes_ + output_bytes_,
            .flops = static_cast<std::uint64_t>(row_flops * static_cast<double>(transform_.batch))};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return check_output<Real>(transform_, exact_.span(), view_as<Real>(results[output_buffer]));
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    Artifacts files;
    const std::vector<BufferSpec> specs = buffers();
    for (std::size_t i = 0; i < specs.size(); ++i) {
      const NpyHeader header{.shape = specs[i].shape,
                             .is_complex = specs[i].type->numbers == 2,
                             .is_f64 = transform_.is_f64,
                             .big_endian = std::endian::native == std::endian::big};
      write_npy(files[specs[i].name] = stem + "." + specs[i].name + ".npy", header, results[i]);
    }
    return files;
  }

 private:
  [[nodiscard]] BufferSpec side(const char* name, Role role, bool is_spectrum) const {
    std::vector<std::size_t> shape = is_spectrum ? transform_.spectrum_shape() : transform_.shape;
    shape.insert(shape.begin(), transform_.batch);
    const bool is_complex =
        transform_.is_complex() || (is_spectrum && transform_.kind != Kind::power);
    const ElementType real = transform_.real_type();
    return array_spec(name, role, is_complex ? complex_of(real) : real, std::move(shape));
  }

  [[nodiscard]] std::size_t batch_bytes(std::size_t row_reals) const {
    return checked_size(checked_size(transform_.batch, row_reals), sizeof(Real));
  }

  ProblemSpec spec_;
  Transform transform_;
  std::size_t input_bytes_;
  std::size_t output_bytes_;
  HostArray<Wide<Real>> exact_;
};

std::unique_ptr<Problem> make_problem(const ProblemSpec& spec) {
  if (spec.params.shape("n").size() > 3) {
    throw BadInput("n=" + spec.params.text("n") + " has more than three dimensions");
  }
  if (spec.params.text("type") == "f64") return std::make_unique<FftProblem<double>>(spec);
  return std::make_unique<FftProblem<float>>(spec);
}

std::uint64_t input_row_bytes(const Params& params) {
  Params one_row = params;
  one_row.set("batch", std::int64_t{1});
  const Transform transform = transform_of(one_row);
  return checked_size(transform.input_reals(), transform.real_bytes());
}

}  // namespace

Workload workload() {
  return {
      .name = "fft",
      .summary = "batched Fourier transforms, checked against FFTW one precision up",
      .parameters = {{.name = "n",
                      .kind = ParameterKind::shape,
                      .default_value = "2048",
                      .main = true,
                      .help = "any length, or a shape HxW or DxHxW whose last axis is the fastest"},
                     {.name = "batch",
                      .default_value = std::int64_t{512},
                      .main = true,
                      .help = "the number of transforms, or a size of input such as 512MiB",
                      .unit_bytes = input_row_bytes},
                     {.name = "kind",
                      .kind = ParameterKind::choice,
                      .default_value = "r2c",
                      .main = true,
                      .help = "real or complex, forward or inverse; power is r2c in decibels",
                      .choices = {"r2c", "c2r", "c2c", "c2c-inverse", "power"}},
                     {.name = "type",
                      .kind = ParameterKind::choice,
                      .default_value = "f32",
                      .main = true,
                      .help = "the precision",
                      .choices = {"f32", "f64"}},
                     {.name = "signal",
                      .kind = ParameterKind::choice,
                      .default_value = "random",
                      .help = "the generated input; c2r gets its spectrum",
                      .choices = {"random", "ramp", "impulse", "tone"},
                      .applies = [](const Params& params) { return !params.has("input"); }}},
      .make_problem = make_problem,
      .inspect_input = inspect_input};
}

}  // namespace gpugauge::fft
