#include "workloads/spectrogram.hpp"

#include <fmt/core.h>

#include "fft/check.hpp"
#include "fft/input_file.hpp"
#include "fft/recording.hpp"
#include "fft/signals.hpp"
#include "fft/storage.hpp"
#include "fft/workload.hpp"

namespace gpugauge::spectrogram {
namespace {

struct Survey {
  std::string digest;
  double peak = 0;
};

/// Reads every sample, which must be finite.
Survey survey(const Recording& recording) {
  if (recording.channels == 0 || recording.samples == 0) throw BadInput("it has no samples");
  std::uint64_t hash = 0;
  double peak = 0;
  recording.read([&](std::size_t channel, std::size_t sample, double value) {
    if (!std::isfinite(value)) {
      throw BadInput(fmt::format("channel {}, sample {} is {}; replace such values", channel,
                                 sample, std::isnan(value) ? "NaN" : "infinite"));
    }
    hash += fft::hash_term(channel * recording.samples + sample, value);
    peak = std::max(peak, std::abs(value));
  });
  return {fft::digest_text(hash), peak};
}

InputDescription inspect_recording(const std::filesystem::path& path) {
  return fft::naming_file(path, [&] {
    const Recording recording = open_recording(path);
    InputDescription description{.digest = survey(recording).digest};
    description.fixed = {{"samples", static_cast<std::int64_t>(recording.samples)},
                         {"channels", static_cast<std::int64_t>(recording.channels)}};
    if (recording.fits_i16) {
      description.defaults.set("type", "i16");
    } else {
      description.fixed.set("type", "f32");
    }
    return description;
  });
}

Recording reopen(const ProblemSpec& spec) {
  Recording recording = open_recording(spec.input);
  if (recording.channels != spec.params.count("channels") ||
      recording.samples != spec.params.count("samples")) {
    throw BadInput("it has changed since the run began");
  }
  return recording;
}

void require_suitable_recording(const ProblemSpec& spec, const Spectrogram& problem) {
  if (problem.samples < problem.n) {
    throw BadInput(
        fmt::format("it has {} samples in a channel, too few for one frame of n={}; {}",
                    problem.samples, problem.n,
                    problem.channels > problem.samples
                        ? "if the array's shape is (samples, channels), save array.T instead"
                        : "choose a shorter frame with --set n=..."));
  }
  const Survey found = survey(reopen(spec));
  if (found.digest != spec.params.text("input")) {
    throw BadInput("it has changed since the run began");
  }
  if (found.peak * static_cast<double>(problem.n) > fft::largest_row_sum(problem.transform())) {
    throw BadInput("its values are so large that their power can overflow float32; scale them");
  }
}

template <class Sample>
class SpectrogramProblem final : public Problem {
  static constexpr double full_scale = std::is_integral_v<Sample> ? 32768 : 1;

 public:
  explicit SpectrogramProblem(const ProblemSpec& spec)
      : spec_(spec), problem_(spectrogram_of(spec.params)) {
    if (!spec.input.empty()) {
      fft::naming_file(spec.input, [&] { require_suitable_recording(spec, problem_); });
    } else if (problem_.samples < problem_.n) {
      throw BadInput(
          fmt::format("samples={} is too few for one frame of n={}", problem_.samples, problem_.n));
    }
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override {
    return {array_spec("input", Role::input, problem_.sample_type,
                       {problem_.channels, problem_.samples}),
            array_spec("output", Role::output, types::f32,
                       {problem_.channels, problem_.frames(), problem_.n / 2 + 1})};
  }

  [[nodiscard]] std::uint64_t reference_bytes() const override {
    return fft::reference_transform_bytes(problem_.transform()) + problem_.n * sizeof(double);
  }

  void generate(std::span<Bytes> initial) override {
    const std::span<Sample> input = view_as<Sample>(initial[input_buffer]);
    if (spec_.input.empty()) {
      fft::fill_uniform(Random(spec_.seed), input);
    } else {
      fft::naming_file(spec_.input, [&] {
        reopen(spec_).read([&](std::size_t channel, std::size_t sample, double value) {
          input[channel * problem_.samples + sample] = static_cast<Sample>(value * full_scale);
        });
      });
    }
    const std::vector<double> weights = problem_.weights<double>();
    const std::size_t frames = problem_.frames();
    exact_ = fft::reference_transform_of<float>(
        problem_.transform(), [&](std::size_t row, std::size_t first, std::span<double> to) {
          const Sample* frame =
              &input[row / frames * problem_.samples + row % frames * problem_.hop];
          for (std::size_t j = 0; j < to.size(); ++j) to[j] = frame[first + j] * weights[first + j];
        });
  }

  /// Samples that no frame covers need not be read.
  [[nodiscard]] Work work() const override {
    const std::size_t covered =
        (problem_.frames() - 1) * std::min(problem_.hop, problem_.n) + problem_.n;
    return {
        .bytes = problem_.channels * covered * sizeof(Sample) + buffers()[output_buffer].size_bytes,
        .flops = fft::conventional_flops(problem_.transform())};
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    const auto frame_name = [frames = problem_.frames()](std::size_t row) {
      return fmt::format("channel {}, frame {}", row / frames, row % frames);
    };
    return fft::check_output<float>(problem_.transform(), exact_.span(),
                                    view_as<float>(results[output_buffer]),
                                    {.limit = spec_.limit, .row_name = frame_name});
  }

  [[nodiscard]] Artifacts write_artifacts(const std::string& stem,
                                          std::span<const ConstBytes> results) const override {
    return fft::write_arrays(stem, buffers(), results);
  }

 private:
  ProblemSpec spec_;
  Spectrogram problem_;
  fft::HostArray<double> exact_;
};

std::unique_ptr<Problem> make_problem(const ProblemSpec& spec) {
  if (spectrogram_of(spec.params).sample_type == types::i16) {
    return std::make_unique<SpectrogramProblem<std::int16_t>>(spec);
  }
  return std::make_unique<SpectrogramProblem<float>>(spec);
}

std::uint64_t instant_bytes(const Params& params) {
  const Spectrogram problem = spectrogram_of(params);
  return checked_size(problem.channels, problem.sample_type.size_bytes());
}

}  // namespace

Workload workload() {
  return {.name = "spectrogram",
          .summary = "the decibels of a recording's windowed, overlapping frames",
          .parameters = {{.name = "n",
                          .default_value = std::int64_t{1024},
                          .main = true,
                          .help = "the samples in a frame"},
                         {.name = "hop",
                          .default_value = std::int64_t{256},
                          .main = true,
                          .help = "the samples from the start of one frame to that of the next"},
                         {.name = "window",
                          .kind = ParameterKind::choice,
                          .default_value = "hann",
                          .help = "what a frame is multiplied by; hann is the periodic one",
                          .choices = {"hann", "none"}},
                         {.name = "samples",
                          .default_value = std::int64_t{262144},
                          .main = true,
                          .help = "the length of a channel, or a size of input such as 64MiB",
                          .unit_bytes = instant_bytes},
                         {.name = "channels",
                          .default_value = std::int64_t{1},
                          .main = true,
                          .help = "the number of channels, or of clips"},
                         {.name = "type",
                          .kind = ParameterKind::choice,
                          .default_value = "f32",
                          .main = true,
                          .help = "the samples' type; i16 is divided by 32,768",
                          .choices = {"f32", "i16"}}},
          .make_problem = make_problem,
          .inspect_input = inspect_recording};
}

}  // namespace gpugauge::spectrogram
