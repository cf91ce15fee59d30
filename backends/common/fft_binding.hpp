#pragma once

#include <algorithm>

#include "gpugauge/device.hpp"
#include "workloads/fft.hpp"

namespace gpugauge::fft {

/// Prepares a transform of any kind but `power`, or the decibels of a spectrum.
template <class BackendDevice>
using Binder = Enqueue (*)(BackendDevice&, const Transform&, const Buffer& in, const Buffer& out);

/// The `prepare` of an implementation whose `power` is its `r2c`, followed by a decibel kernel.
template <class BackendDevice>
auto prepare_with_decibels(Binder<BackendDevice> plan, Binder<BackendDevice> plan_decibels) {
  return [=](BackendDevice& device, const Params& params, Buffers buffers) {
    Transform transform = transform_of(params);
    const Buffer& in = buffers[input_buffer];
    const Buffer& out = buffers[output_buffer];
    if (transform.kind != Kind::power) return plan(device, transform, in, out);
    transform.kind = Kind::r2c;
    const Buffer spectra = device.allocate(2 * out.size_bytes);
    return in_sequence(
        {plan(device, transform, in, spectra), plan_decibels(device, transform, spectra, out)});
  };
}

/// The same transform without axes of length 1, which libraries stumble on. A real transform whose
/// last axis has length 1 keeps it: it is the one that is halved.
inline Transform without_unit_axes(Transform transform) {
  std::vector<std::size_t>& shape = transform.shape;
  shape.erase(std::remove(shape.begin(), shape.end() - 1, std::size_t{1}), shape.end() - 1);
  if (transform.is_complex() && shape.size() > 1 && shape.back() == 1) shape.pop_back();
  return transform;
}

}  // namespace gpugauge::fft
