#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "gpugauge/module.hpp"
#include "workloads/convolve.hpp"
#include "workloads/spectrogram.hpp"

/// Builds `power`, `convolve` and `spectrogram` from a plain transform. A backend's `Steps` has the
/// type `Device`, and binds its kernels `decibels`, `multiply` and `cut_frames`.
namespace gpugauge::fft {

/// The rows that one thread of those kernels takes.
inline constexpr std::size_t rows_a_thread = 4;

constexpr std::size_t threads_for_rows(std::size_t rows, std::size_t row_length) {
  return blocks_for(rows, rows_a_thread) * row_length;
}

/// Prepares a transform of any kind but `power`. In place, `in` and `out` are the same memory.
template <class BackendDevice>
using Binder = Prepared (*)(BackendDevice&, const Transform&, const Buffer& in, const Buffer& out);

inline Prepared described(Enqueue work, std::string plan, std::uint64_t scratch_bytes = 0) {
  Prepared prepared = std::move(work);
  prepared.plan = std::move(plan);
  prepared.scratch_bytes = scratch_bytes;
  return prepared;
}

/// Steps one after the other, with their plans joined and their scratch added up.
inline Prepared chained(const std::vector<Prepared>& steps) {
  std::string plan;
  std::uint64_t scratch_bytes = 0;
  for (const Prepared& step : steps) {
    plan += (plan.empty() ? "" : "; ") + step.plan;
    scratch_bytes += step.scratch_bytes.value_or(0);
  }
  return described(in_sequence({steps.begin(), steps.end()}), plan, scratch_bytes);
}

inline std::string name_of(const Transform& transform) {
  if (transform.is_complex()) return transform.is_inverse() ? "c2c-inverse" : "c2c";
  return transform.is_inverse() ? "c2r" : "r2c";
}

/// The `honours` of an `fft` implementation that takes every place and layout, and these types.
inline std::vector<std::string> every_layout(const std::vector<ElementType>& offered_types = {
                                                 types::f32, types::f64}) {
  std::vector<std::string> honours{"n",         "batch",    "kind",        "signal",
                                   "place=out", "place=in", "layout=rows", "layout=columns"};
  for (const ElementType& type : offered_types) honours.push_back("type=" + std::string(type.name));
  return honours;
}

/// In place, a real column's bins lie where other columns still have their input.
inline void require_separate_columns(const Transform& transform) {
  if (transform.layout == Layout::columns && transform.is_in_place && !transform.is_complex()) {
    throw Unsupported("it cannot transform real columns in place, where they overlap");
  }
}

/// The same transform without axes of length 1, which libraries stumble on. A real transform whose
/// last axis has length 1 keeps it: it is the one that is halved. One column is a row.
inline Transform without_unit_axes(Transform transform) {
  std::vector<std::size_t>& shape = transform.shape;
  shape.erase(std::remove(shape.begin(), shape.end() - 1, std::size_t{1}), shape.end() - 1);
  if (transform.is_complex() && shape.size() > 1 && shape.back() == 1) shape.pop_back();
  if (transform.batch == 1) transform.layout = Layout::rows;
  return transform;
}

/// Whether no prime factor is above 13, the largest radix of clFFT and VkFFT.
inline bool has_only_small_primes(const Transform& transform) {
  std::size_t rest = transform.points();
  for (const std::size_t prime : {2, 3, 5, 7, 11, 13}) {
    while (rest % prime == 0) rest /= prime;
  }
  return rest == 1;
}

inline Buffer allocate_spectra(Device& device, const Transform& transform) {
  return device.allocate(transform.batch * transform.bins() * 2 * transform.real_bytes());
}

/// A convolution's spectra lie in its output where they fit, and its inverse then works in place.
struct ConvolutionSpectra {
  ConvolutionSpectra(Device& device, const convolve::Convolution& convolution, const Buffer& out)
      : inverse(convolution.inverse()),
        buffer(inverse.is_complex() ? out : allocate_spectra(device, inverse)),
        scratch_bytes(inverse.is_complex() ? 0 : buffer.size_bytes) {
    inverse.is_in_place = inverse.is_complex();
  }

  Transform inverse;
  Buffer buffer;
  std::size_t scratch_bytes;
};

template <class Steps>
struct Pipelines {
  using BackendDevice = typename Steps::Device;

  Binder<BackendDevice> plan;

  /// Of any kind.
  Prepared transform(BackendDevice& device, Transform transform, const Buffer& in,
                     const Buffer& out) const {
    if (transform.kind != Kind::power) return plan(device, transform, in, out);
    transform.kind = Kind::r2c;
    const Buffer spectra = allocate_spectra(device, transform);
    return chained({plan(device, transform, in, spectra),
                    described(Steps::decibels(device, transform, spectra, out), "decibels",
                              spectra.size_bytes)});
  }

  Prepared fft(BackendDevice& device, const Params& params, Buffers buffers) const {
    return transform(device, transform_of(params), buffers[input_buffer], buffers[output_buffer]);
  }

  Prepared convolve(BackendDevice& device, const Params& params, Buffers buffers) const {
    const convolve::Convolution convolution = convolve::convolution_of(params);
    const Buffer& out = buffers[convolve::output_buffer];
    const ConvolutionSpectra spectra(device, convolution, out);
    return chained(
        {plan(device, convolution.forward, buffers[convolve::input_buffer], spectra.buffer),
         described(
             Steps::multiply(device, convolution, spectra.buffer, buffers[convolve::filter_buffer]),
             "product", spectra.scratch_bytes),
         plan(device, spectra.inverse, spectra.buffer, out)});
  }

  Prepared spectrogram(BackendDevice& device, const Params& params, Buffers buffers) const {
    const spectrogram::Spectrogram problem = spectrogram::spectrogram_of(params);
    const Buffer weights = upload_table(device, problem.weights());
    const Buffer frames = device.allocate(problem.transform().batch * problem.n * sizeof(float));
    return chained(
        {described(Steps::cut_frames(device, problem, buffers[spectrogram::input_buffer], weights,
                                     frames),
                   "frames", weights.size_bytes + frames.size_bytes),
         transform(device, problem.transform(), frames, buffers[spectrogram::output_buffer])});
  }
};

template <class BackendDevice>
using Prepare = std::function<Prepared(BackendDevice&, const Params&, Buffers)>;

/// A plain `fft` in dense rows, out of place.
template <class Steps>
Implementation plain_implementation(const std::string& name, const std::string& summary,
                                    Binder<typename Steps::Device> plan) {
  return Steps::implementation("fft", name, summary,
                               std::bind_front(&Pipelines<Steps>::fft, Pipelines<Steps>{plan}));
}

template <class Steps>
struct FftLibrary {
  std::string name;
  std::string summary;
  Binder<typename Steps::Device> plan;
  std::vector<std::string> honours = every_layout();
  /// Set if it has a better way than two transforms around a product.
  Prepare<typename Steps::Device> convolve{};
};

/// Offers a library for `fft`, `convolve` and `spectrogram`.
template <class Steps>
void add_library(Registry& registry, const FftLibrary<Steps>& library) {
  Implementation fft = plain_implementation<Steps>(library.name, library.summary, library.plan);
  fft.honours = library.honours;
  registry.add(std::move(fft));

  const Pipelines<Steps> pipelines{library.plan};
  const auto add = [&](const char* workload, const char* how,
                       const Prepare<typename Steps::Device>& prepare) {
    registry.add(Steps::implementation(workload, library.name, library.summary + how, prepare));
  };
  if (library.convolve) {
    add("convolve", "; its own convolution where that applies", library.convolve);
  } else {
    add("convolve", "; a product between two transforms",
        std::bind_front(&Pipelines<Steps>::convolve, pipelines));
  }
  add("spectrogram", "; frames before it and decibels after",
      std::bind_front(&Pipelines<Steps>::spectrogram, pipelines));
}

}  // namespace gpugauge::fft
