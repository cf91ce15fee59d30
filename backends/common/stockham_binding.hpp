#pragma once

#include <stockham.hpp>

#include "gpugauge/module.hpp"
#include "workloads/convolve.hpp"
#include "workloads/spectrogram.hpp"

/// What the CUDA and OpenCL bindings of `stockham` share.
namespace gpugauge::fft {

inline stockham::Kind stockham_kind(Kind kind) {
  switch (kind) {
    case Kind::r2c:
      return stockham::Kind::r2c;
    case Kind::c2r:
      return stockham::Kind::c2r;
    case Kind::c2c:
      return stockham::Kind::c2c;
    case Kind::c2c_inverse:
      return stockham::Kind::c2c_inverse;
    case Kind::power:
      return stockham::Kind::power;
  }
  throw std::logic_error("unknown kind");
}

inline stockham::Type stockham_type(const ElementType& type) {
  if (type == types::f32) return stockham::Type::f32;
  if (type == types::f64) return stockham::Type::f64;
  if (type == types::f16) return stockham::Type::f16;
  if (type == types::bf16) return stockham::Type::bf16;
  if (type == types::i16) return stockham::Type::i16;
  throw Unsupported("stockham does not take this type");
}

inline stockham::Transform stockham_fft(const Params& params) {
  const Transform fft = transform_of(params);
  stockham::Transform transform{fft.shape, fft.batch, stockham_kind(fft.kind),
                                stockham_type(fft.real_type()), fft.is_in_place};
  std::vector<Axis> axes = fft.axes();
  axes.insert(axes.begin(), fft.batch_axis());
  for (const Axis& axis : axes) {
    transform.input_strides.push_back(static_cast<std::size_t>(axis.input_stride));
    transform.output_strides.push_back(static_cast<std::size_t>(axis.output_stride));
  }
  return transform;
}

inline stockham::Transform stockham_convolution(const Params& params) {
  const Transform fft = convolve::convolution_of(params).forward;
  return {fft.shape, fft.batch,
          fft.is_complex() ? stockham::Kind::convolve_complex : stockham::Kind::convolve_real,
          stockham_type(fft.real_type())};
}

inline stockham::Transform stockham_spectrogram(const Params& params) {
  const spectrogram::Spectrogram frames = spectrogram::spectrogram_of(params);
  return {.shape = {frames.n},
          .batch = frames.channels,
          .kind = stockham::Kind::spectrogram,
          .type = stockham_type(frames.sample_type),
          .samples = frames.samples,
          .hop = frames.hop,
          .window = frames.window == spectrogram::Window::hann ? stockham::Window::hann
                                                               : stockham::Window::none};
}

/// `Api` has the types `Device` and `Memory`, and the functions `queue(device)` and
/// `plan(device, transform, options)`.
template <class Api>
Prepared prepare_stockham(typename Api::Device& device, const stockham::Transform& transform,
                          std::size_t alternative, Buffers buffers) try {
  const auto plan =
      Api::plan(device, transform, {.caller_gives_scratch = true, .alternative = alternative});
  const Buffer scratch =
      plan.scratch_bytes() > 0 ? device.allocate(plan.scratch_bytes()) : Buffer{};
  const Buffer filter =
      buffers.size() > convolve::filter_buffer ? buffers[convolve::filter_buffer] : Buffer{};
  const Buffer& out = buffers[output_buffer];
  const Buffer in = transform.in_place ? out : buffers[input_buffer];
  Prepared prepared = [=, queue = Api::queue(device)] {
    using Memory = typename Api::Memory;
    plan.run(queue, {in.as<Memory>(), out.as<Memory>(), filter.as<Memory>(), scratch.as<Memory>()});
  };
  prepared.plan = plan.description();
  prepared.scratch_bytes = plan.scratch_bytes();
  for (std::size_t i = 1; i < plan.alternatives(); ++i) {
    prepared.alternatives.push_back({{"plan", static_cast<std::int64_t>(i)}});
  }
  return prepared;
} catch (const stockham::Unsupported& error) {
  throw Unsupported(error.what());
} catch (const stockham::OutOfMemory& error) {
  throw OutOfMemory(error.what());
}

template <class Api>
void add_stockham(Registry& registry, const std::string& backend) {
  const auto add = [&](const char* workload, const char* summary, auto transform_of,
                       std::vector<std::string> honours = {}) {
    const auto prepare = [=](Device& device, const Params& params, Buffers buffers) {
      return prepare_stockham<Api>(static_cast<typename Api::Device&>(device), transform_of(params),
                                   params.has("plan") ? params.count("plan") : 0, buffers);
    };
    registry.add(
        Implementation{workload, backend, "stockham", summary, prepare, std::move(honours)});
  };
  add("fft", "ours: mixed radix, compiled for each problem", stockham_fft,
      {"n", "batch", "kind", "signal", "type=f32", "type=f64", "type=f16", "type=bf16", "place=out",
       "place=in", "layout=rows", "layout=columns"});
  add("convolve", "ours: both transforms and the product in one kernel, where a row fits",
      stockham_convolution);
  add("spectrogram", "ours: framing, window, transform and decibels in one kernel",
      stockham_spectrogram);
}

}  // namespace gpugauge::fft
