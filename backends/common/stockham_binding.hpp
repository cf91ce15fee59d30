#pragma once

#include <stockham.hpp>

#include "gpugauge/module.hpp"
#include "workloads/fft.hpp"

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

/// `make_plan` takes a stockham::Transform. `Memory` is what the API makes of a buffer's handle.
template <class Memory, class Queue, class MakePlan>
Prepared prepare_stockham(Device& device, Queue queue, const Params& params, Buffers buffers,
                          MakePlan make_plan) try {
  const Transform transform = transform_of(params);
  const auto plan =
      make_plan({.shape = transform.shape,
                 .batch = transform.batch,
                 .kind = stockham_kind(transform.kind),
                 .type = transform.is_f64 ? stockham::Type::f64 : stockham::Type::f32});
  const Buffer scratch =
      plan.scratch_bytes() > 0 ? device.allocate(plan.scratch_bytes()) : Buffer{};
  Prepared prepared = [=, in = buffers[input_buffer], out = buffers[output_buffer]] {
    plan.run(
        queue,
        {.input = in.as<Memory>(), .output = out.as<Memory>(), .scratch = scratch.as<Memory>()});
  };
  prepared.plan = plan.description();
  prepared.scratch_bytes = plan.scratch_bytes();
  return prepared;
} catch (const stockham::Unsupported& error) {
  throw Unsupported(error.what());
} catch (const stockham::OutOfMemory& error) {
  throw OutOfMemory(error.what());
}

}  // namespace gpugauge::fft
