#include "fft/workload.hpp"

#include <cmath>

#include "fft/check.hpp"
#include "fft/input_file.hpp"
#include "fft/signals.hpp"
#include "fft/storage.hpp"

namespace gpugauge::fft {
namespace {

template <class Real>
class FftProblem final : public Problem {
 public:
  explicit FftProblem(const ProblemSpec& spec)
      : spec_(spec),
        transform_(transform_of(spec.params)),
        input_(input_spec(transform_)),
        output_(output_spec(transform_)) {
    if (!spec.input.empty()) require_suitable_input(spec);
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override { return {input_, output_}; }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    const bool is_copied = !is_plain(input_) || !is_plain(output_);
    return std::max(generate_input_bytes(transform_), reference_transform_bytes(transform_)) +
           (is_copied ? transform_.batch * transform_.bins() * 2 * sizeof(Real) : 0);
  }

  void generate(std::span<Bytes> initial) override {
    const Bytes input = initial[input_buffer];
    if (is_plain(input_)) {
      fill_input(view_as<Real>(input));
    } else {
      const HostArray<Real> values(transform_.batch * transform_.input_reals());
      fill_input(values.span());
      store<Real>(input_, values.span(), input);
    }
    exact_ = reference_transform<Real>(transform_, Loaded<Real>(input_, input).span());
  }

  [[nodiscard]] Work work() const override {
    const std::size_t row_reals = transform_.input_reals() + transform_.output_reals();
    return {.bytes = transform_.batch * row_reals * transform_.real_bytes(),
            .flops = conventional_flops(transform_)};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    return check_output<Real>(transform_, exact_.span(),
                              Loaded<Real>(output_, results[output_buffer]).span(),
                              {.limit = spec_.limit});
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    return write_arrays(stem, buffers(), results);
  }

 private:
  void fill_input(std::span<Real> values) const {
    if (spec_.input.empty()) {
      generate_input(transform_, spec_.params.text("signal"), spec_.seed, values);
    } else {
      read_input(spec_, values);
    }
  }

  ProblemSpec spec_;
  Transform transform_;
  BufferSpec input_;
  BufferSpec output_;
  HostArray<Wide<Real>> exact_;
};

std::unique_ptr<Problem> make_problem(const ProblemSpec& spec) {
  require_three_axes_at_most(spec.params);
  const Transform transform = transform_of(spec.params);
  if (transform.layout == Layout::columns && transform.shape.size() > 1) {
    throw BadInput("layout=columns takes a one-dimensional n, not n=" + spec.params.text("n"));
  }
  if (transform.is_f64) return std::make_unique<FftProblem<double>>(spec);
  return std::make_unique<FftProblem<float>>(spec);
}

std::uint64_t input_row_bytes(const Params& params) {
  const Transform transform = transform_of(params);
  return checked_size(transform.input_reals(), transform.real_bytes());
}

}  // namespace

Parameter shape_parameter() {
  return {.name = "n",
          .kind = ParameterKind::shape,
          .default_value = "2048",
          .main = true,
          .help = "any length, or a shape HxW or DxHxW whose last axis is the fastest"};
}

void require_three_axes_at_most(const Params& params) {
  if (params.shape("n").size() > 3) {
    throw BadInput("n=" + params.text("n") + " has more than three dimensions");
  }
}

std::uint64_t conventional_flops(const Transform& transform) {
  const auto points = static_cast<double>(transform.points());
  const double row_flops = (transform.is_complex() ? 5 : 2.5) * points * std::log2(points);
  return static_cast<std::uint64_t>(row_flops * static_cast<double>(transform.batch));
}

Workload workload() {
  return {.name = "fft",
          .summary = "batched Fourier transforms, checked against FFTW one precision up",
          .parameters = {shape_parameter(),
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
                          .help = "how the input and the output are stored",
                          .choices = {"f32", "f64", "f16", "bf16"},
                          .opt_in = {"f16", "bf16"}},
                         {.name = "place",
                          .kind = ParameterKind::choice,
                          .default_value = "out",
                          .help = "in: the output replaces the input, and real rows are padded",
                          .choices = {"out", "in"},
                          .applies =
                              [](const Params& params) { return params.text("kind") != "power"; },
                          .opt_in = {"in"}},
                         {.name = "layout",
                          .kind = ParameterKind::choice,
                          .default_value = "rows",
                          .help = "columns: the batch is the fastest axis",
                          .choices = {"rows", "columns"},
                          .opt_in = {"columns"}},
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
