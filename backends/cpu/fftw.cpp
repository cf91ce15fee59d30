#include <fftw3.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

#include "gpugauge/module.hpp"
#include "workloads/fft.hpp"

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
Enqueue transform_into(const Transform& transform, const Buffer& in, const Buffer& out) {
  const auto plan = make_plan(transform, in.as<Real>(), out.as<Real>());
  if (plan == nullptr) throw std::runtime_error("FFTW has no plan for this problem");
  const std::shared_ptr<void> owner(plan, FFTW_FOR_REAL(destroy_plan));
  return [plan, owner, in, out] { FFTW_FOR_REAL(execute)(plan); };
}

template <class Real>
Enqueue prepare_in(Device& device, const Transform& transform, const Buffer& in,
                   const Buffer& out) {
  if (transform.kind != Kind::power) return transform_into<Real>(transform, in, out);
  const Buffer spectra = device.allocate(2 * out.size_bytes);
  const Enqueue decibels = [spectra, out, threads = threads_for(transform)] {
    const Real* bins = spectra.as<Real>();
    Real* levels = out.as<Real>();
#pragma omp parallel for num_threads(threads)
    for (std::size_t i = 0; i < out.size_bytes / sizeof(Real); ++i) {
      const Real power = bins[2 * i] * bins[2 * i] + bins[2 * i + 1] * bins[2 * i + 1];
      levels[i] = 10 * std::log10(std::max(power, std::numeric_limits<Real>::min()));
    }
  };
  return in_sequence({transform_into<Real>(transform, in, spectra), decibels});
}

Enqueue prepare(Device& device, const Params& params, Buffers buffers) {
  const Transform transform = transform_of(params);
  return (transform.is_f64 ? prepare_in<double> : prepare_in<float>)(device, transform,
                                                                     buffers[input_buffer],
                                                                     buffers[output_buffer]);
}

/// "fftw-3.3.10-sse2-avx" without the name.
std::string version() { return std::string(fftwf_version).substr(sizeof("fftw")); }

}  // namespace
}  // namespace gpugauge::fft

GPUGAUGE_MODULE(registry) {
  using namespace gpugauge;
  registry.add(Implementation{"fft", "cpu", "fftw", "FFTW on all cores, with a measured plan",
                              fft::prepare});
  registry.add(Library{"cpu", "fftw", fft::version});
}
