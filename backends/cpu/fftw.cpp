#include <fftw3.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <stdexcept>

#include "common/fft_binding.hpp"

namespace gpugauge::fft {
namespace {

/// FFTW's name for a function in the precision `Real`.
#define FFTW_FOR_REAL(name) \
  std::get<std::is_same_v<Real, double>>(std::pair(&fftwf_##name, &fftw_##name))

constexpr double planning_limit_s = 1;
/// Below this many points a thread, waking it costs more than it saves.
constexpr std::size_t least_points_a_thread = 8192;

int threads_for(const Transform& transform) {
  return static_cast<int>(std::clamp<std::size_t>(
      transform.batch * transform.points() / least_points_a_thread, 1, omp_get_max_threads()));
}

/// Planning overwrites both arrays, which do not hold the input yet.
template <class Real>
auto make_plan(const Transform& transform, Real* in, Real* out) {
  if (FFTW_FOR_REAL(init_threads)() == 0) {
    throw std::runtime_error("FFTW could not start its threads");
  }
  FFTW_FOR_REAL(plan_with_nthreads)(threads_for(transform));
  FFTW_FOR_REAL(set_timelimit)(planning_limit_s);

  const auto iodim = [](const Axis& axis) {
    return fftw_iodim64{axis.extent, axis.input_stride, axis.output_stride};
  };
  std::vector<fftw_iodim64> axes;
  for (const Axis& axis : transform.axes()) axes.push_back(iodim(axis));
  const int rank = static_cast<int>(axes.size());
  const fftw_iodim64 batch = iodim(transform.batch_axis());
  auto* complex_in = reinterpret_cast<Real(*)[2]>(in);
  auto* complex_out = reinterpret_cast<Real(*)[2]>(out);
  if (transform.is_complex()) {
    const int sign = transform.is_inverse() ? FFTW_BACKWARD : FFTW_FORWARD;
    return FFTW_FOR_REAL(plan_guru64_dft)(rank, axes.data(), 1, &batch, complex_in, complex_out,
                                          sign, FFTW_MEASURE);
  }
  if (transform.is_inverse()) {
    return FFTW_FOR_REAL(plan_guru64_dft_c2r)(rank, axes.data(), 1, &batch, complex_in, out,
                                              FFTW_MEASURE);
  }
  return FFTW_FOR_REAL(plan_guru64_dft_r2c)(rank, axes.data(), 1, &batch, in, complex_out,
                                            FFTW_MEASURE);
}

template <class Real>
Prepared transform_in(const Transform& transform, const Buffer& in, const Buffer& out) {
  const auto plan = make_plan(transform, in.as<Real>(), out.as<Real>());
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan for this problem");
  const std::shared_ptr<void> owner(plan, FFTW_FOR_REAL(destroy_plan));
  const auto execute = FFTW_FOR_REAL(execute);
  // The gate must see when the timing of plans picked another, which rounds differently.
  const std::shared_ptr<char> steps(FFTW_FOR_REAL(sprint_plan)(plan), std::free);
  if (steps == nullptr) throw std::bad_alloc();
  const std::size_t steps_id = std::hash<std::string_view>()(steps.get()) % 1000000;
  return described([execute, plan, owner, in, out] { execute(plan); },
                   "FFTW " + name_of(transform) +
                       ", threads: " + std::to_string(threads_for(transform)) + ", plan " +
                       std::to_string(steps_id));
}

Prepared plan_fftw(Device& /*device*/, const Transform& transform, const Buffer& in,
                   const Buffer& out) {
  require_separate_columns(without_unit_axes(transform));
  return (transform.is_f64 ? transform_in<double> : transform_in<float>)(transform, in, out);
}

template <class Real>
void take_decibels(const Transform& transform, const Buffer& spectra, const Buffer& out) {
  const Real* bins = spectra.as<Real>();
  Real* levels = out.as<Real>();
  const std::size_t count = transform.batch * transform.bins();
#pragma omp parallel for num_threads(threads_for(transform))
  for (std::size_t i = 0; i < count; ++i) {
    const Real power = bins[2 * i] * bins[2 * i] + bins[2 * i + 1] * bins[2 * i + 1];
    levels[i] = 10 * std::log10(std::max(power, std::numeric_limits<Real>::min()));
  }
}

template <class Real>
void multiply_spectra(const convolve::Convolution& convolution, const Buffer& spectra,
                      const Buffer& filter) {
  constexpr std::size_t piece_reals = 4096;
  const Transform& forward = convolution.forward;
  const std::size_t row_reals = 2 * forward.bins();
  const auto scale = static_cast<Real>(convolution.scale());
  const Real* gains = filter.as<Real>();
#pragma omp parallel for collapse(2) num_threads(threads_for(forward))
  for (std::size_t row = 0; row < forward.batch; ++row) {
    for (std::size_t first = 0; first < row_reals; first += piece_reals) {
      Real* bins = spectra.as<Real>() + row * row_reals;
      const std::size_t end = std::min(row_reals, first + piece_reals);
      for (std::size_t i = first; i < end; i += 2) {
        const Real real = bins[i] * gains[i] - bins[i + 1] * gains[i + 1];
        bins[i + 1] = (bins[i] * gains[i + 1] + bins[i + 1] * gains[i]) * scale;
        bins[i] = real * scale;
      }
    }
  }
}

template <class Sample>
void weigh_frames(const spectrogram::Spectrogram& problem, const Buffer& input,
                  const Buffer& weights, const Buffer& output) {
  const Transform transform = problem.transform();
  const std::size_t frames = problem.frames();
#pragma omp parallel for num_threads(threads_for(transform))
  for (std::size_t row = 0; row < transform.batch; ++row) {
    const Sample* frame =
        input.as<Sample>() + row / frames * problem.samples + row % frames * problem.hop;
    std::transform(frame, frame + problem.n, weights.as<float>(),
                   output.as<float>() + row * problem.n, std::multiplies<float>());
  }
}

/// The loops around a transform, for the pipelines of common/fft_binding.hpp.
struct HostSteps {
  using Device = gpugauge::Device;

  static Enqueue decibels(Device& /*device*/, const Transform& transform, const Buffer& spectra,
                          const Buffer& levels) {
    return std::bind_front(transform.is_f64 ? take_decibels<double> : take_decibels<float>,
                           transform, spectra, levels);
  }
  static Enqueue multiply(Device& /*device*/, const convolve::Convolution& convolution,
                          const Buffer& spectra, const Buffer& filter) {
    return std::bind_front(
        convolution.forward.is_f64 ? multiply_spectra<double> : multiply_spectra<float>,
        convolution, spectra, filter);
  }
  static Enqueue cut_frames(Device& /*device*/, const spectrogram::Spectrogram& problem,
                            const Buffer& input, const Buffer& weights, const Buffer& frames) {
    return std::bind_front(
        problem.sample_type == types::i16 ? weigh_frames<std::int16_t> : weigh_frames<float>,
        problem, input, weights, frames);
  }
  static Implementation implementation(std::string workload, std::string name, std::string summary,
                                       const Prepare<Device>& prepare) {
    return {std::move(workload), "cpu", std::move(name), std::move(summary), prepare};
  }
};

/// "fftw-3.3.10-sse2-avx" without the name.
std::string version() { return std::string(fftwf_version).substr(sizeof("fftw")); }

}  // namespace
}  // namespace gpugauge::fft

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  fft::add_library<fft::HostSteps>(
      registry, {"fftw", "FFTW on all cores, with a measured plan", fft::plan_fftw});
  registry.add(Library{"cpu", "fftw", fft::version});
}
