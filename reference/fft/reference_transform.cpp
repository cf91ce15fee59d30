#include "fft/reference_transform.hpp"

#include <fftw3.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

#include "gpugauge/device.hpp"

namespace gpugauge::fft {
namespace {

template <class Number>
struct Fftw;

template <>
struct Fftw<double> {
  static constexpr auto init_threads = fftw_init_threads;
  static constexpr auto plan_with_nthreads = fftw_plan_with_nthreads;
  static constexpr auto plan_c2c = fftw_plan_guru64_dft;
  static constexpr auto plan_r2c = fftw_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftw_plan_guru64_dft_c2r;
  static constexpr auto execute_c2c = fftw_execute_dft;
  static constexpr auto execute_r2c = fftw_execute_dft_r2c;
  static constexpr auto execute_c2r = fftw_execute_dft_c2r;
  static constexpr auto destroy = fftw_destroy_plan;
  using Plan = fftw_plan_s;
  using Complex = fftw_complex;
};

template <>
struct Fftw<long double> {
  static constexpr auto init_threads = fftwl_init_threads;
  static constexpr auto plan_with_nthreads = fftwl_plan_with_nthreads;
  static constexpr auto plan_c2c = fftwl_plan_guru64_dft;
  static constexpr auto plan_r2c = fftwl_plan_guru64_dft_r2c;
  static constexpr auto plan_c2r = fftwl_plan_guru64_dft_c2r;
  static constexpr auto execute_c2c = fftwl_execute_dft;
  static constexpr auto execute_r2c = fftwl_execute_dft_r2c;
  static constexpr auto execute_c2r = fftwl_execute_dft_c2r;
  static constexpr auto destroy = fftwl_destroy_plan;
  using Plan = fftwl_plan_s;
  using Complex = fftwl_complex;
};

/// The transform of one row, for any thread's page-aligned scratch.
template <class Number>
class RowPlan {
  using Api = Fftw<Number>;

 public:
  RowPlan(const Transform& transform, int threads, Number* in, Number* out)
      : transform_(transform) {
    if (Api::init_threads() == 0) throw std::runtime_error("FFTW could not start its threads");
    Api::plan_with_nthreads(threads);
    std::vector<fftw_iodim64> axes;
    for (const Axis& axis : transform.axes()) {
      axes.push_back({axis.extent, axis.input_stride, axis.output_stride});
    }
    const int rank = static_cast<int>(axes.size());
    typename Api::Plan* plan = nullptr;
    if (transform.is_complex()) {
      plan = Api::plan_c2c(rank, axes.data(), 0, nullptr, complex(in), complex(out),
                           transform.is_inverse() ? FFTW_BACKWARD : FFTW_FORWARD, FFTW_ESTIMATE);
    } else if (transform.is_inverse()) {
      plan = Api::plan_c2r(rank, axes.data(), 0, nullptr, complex(in), out, FFTW_ESTIMATE);
    } else {
      plan = Api::plan_r2c(rank, axes.data(), 0, nullptr, in, complex(out), FFTW_ESTIMATE);
    }
    if (plan == nullptr) throw std::runtime_error("FFTW has no plan for the reference");
    plan_.reset(plan, Api::destroy);
  }

  void execute(Number* in, Number* out) const {
    if (transform_.is_complex()) {
      Api::execute_c2c(plan_.get(), complex(in), complex(out));
    } else if (transform_.is_inverse()) {
      Api::execute_c2r(plan_.get(), complex(in), out);
    } else {
      Api::execute_r2c(plan_.get(), in, complex(out));
    }
  }

 private:
  static auto* complex(Number* values) { return reinterpret_cast<typename Api::Complex*>(values); }

  Transform transform_;
  std::shared_ptr<typename Api::Plan> plan_;
};

/// Threads take whole rows, unless the rows are few and long: then all work on one at a time.
int rows_at_once(const Transform& transform) {
  const std::size_t threads = omp_get_max_threads();
  if (2 * transform.batch <= threads && transform.points() >= 65536) return 1;
  return static_cast<int>(std::min(threads, transform.batch));
}

template <class Body>
void for_each_index(std::size_t count, bool on_all_cores, const Body& body) {
  // An `if` clause would still pay for a team, once in each of millions of short rows.
  if (on_all_cores) {
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) body(i);
  } else {
    for (std::size_t i = 0; i < count; ++i) body(i);
  }
}

}  // namespace

template <class Real>
HostArray<Wide<Real>> reference_transform_of(Transform transform, const RowReader<Real>& read) {
  using Number = Wide<Real>;
  constexpr std::size_t piece_reals = 16384;
  transform.is_in_place = false;
  transform.layout = Layout::rows;
  const std::size_t input_reals = transform.input_reals();
  const std::size_t output_reals = transform.output_reals();
  const int workers = rows_at_once(transform);
  const bool share_rows = workers == 1 && transform.points() >= 65536;

  std::vector<HostArray<Number>> widened;
  std::vector<HostArray<Number>> transformed;
  for (int worker = 0; worker < workers; ++worker) {
    widened.emplace_back(input_reals);
    transformed.emplace_back(2 * transform.bins());
  }
  const RowPlan<Number> plan(transform, share_rows ? omp_get_max_threads() : 1,
                             widened[0].span().data(), transformed[0].span().data());

  HostArray<Number> answer(transform.batch * output_reals);
  const auto transform_row = [&](std::size_t row, int worker) {
    Number* in = widened[worker].span().data();
    Number* out = transformed[worker].span().data();
    Number* to = &answer.span()[row * output_reals];
    for_each_index(blocks_for(input_reals, piece_reals), share_rows, [&](std::size_t piece) {
      const std::size_t first = piece * piece_reals;
      read(row, first, {in + first, std::min(piece_reals, input_reals - first)});
    });
    plan.execute(in, out);
    if (transform.kind == Kind::power) {
      for_each_index(output_reals, share_rows, [=](std::size_t i) {
        const Number power = out[2 * i] * out[2 * i] + out[2 * i + 1] * out[2 * i + 1];
        to[i] = std::sqrt(std::max<Number>(power, std::numeric_limits<Real>::min()));
      });
    } else {
      for_each_index(output_reals, share_rows, [=](std::size_t i) { to[i] = out[i]; });
    }
  };
  if (workers == 1) {
    for (std::size_t row = 0; row < transform.batch; ++row) transform_row(row, 0);
  } else {
#pragma omp parallel for num_threads(workers)
    for (std::size_t row = 0; row < transform.batch; ++row) {
      transform_row(row, omp_get_thread_num());
    }
  }
  return answer;
}

template HostArray<double> reference_transform_of<float>(Transform, const RowReader<float>&);
template HostArray<long double> reference_transform_of<double>(Transform, const RowReader<double>&);

std::uint64_t reference_transform_bytes(const Transform& transform) {
  // Two rows of scratch, and about as much again twice over in FFTW's tables and buffers.
  const std::uint64_t scratch_reals = 12 * transform.bins() * rows_at_once(transform);
  return (transform.batch * transform.output_reals() + scratch_reals) * 2 *
         transform.compute_type().number_bytes;
}

}  // namespace gpugauge::fft
