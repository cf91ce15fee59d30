#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <thrust/swap.h>
#include <thrust/uninitialized_copy.h>
#include <thrust/version.h>

#include "bindings.hpp"
#include "workloads/copy.hpp"

namespace gpugauge::cuda {
namespace {

using namespace copy;

struct Selects {
  Predicate predicate;

  __host__ __device__ bool operator()(std::uint32_t stencil) const {
    return selects(predicate, stencil);
  }
};

template <class T>
Enqueue prepare(const Device& device, const Task& task, Buffers buffers) {
  T* values = buffers[values_buffer].as<T>();
  T* output = buffers[output_buffer].as<T>();
  const auto* boxes = buffers[values_buffer].as<Boxed<T>>();
  auto* raw = buffers[output_buffer].as<Boxed<T>>();
  const auto* map = has_map(task.op) ? buffers[map_buffer].as<std::uint32_t>() : nullptr;
  const auto* stencil =
      has_stencil(task.op) ? buffers[stencil_buffer].as<std::uint32_t>() : nullptr;
  return [=, n = task.count(), stream = device.stream()] {
    const auto policy = thrust::cuda::par_nosync.on(stream);
    const Selects selected{task.predicate};
    switch (task.op) {
      case Op::gather:
        thrust::gather(policy, map, map + n, values, output);
        break;
      case Op::gather_if:
        thrust::gather_if(policy, map, map + n, stencil, values, output, selected);
        break;
      case Op::scatter:
        thrust::scatter(policy, values, values + n, map, output);
        break;
      case Op::scatter_if:
        thrust::scatter_if(policy, values, values + n, map, stencil, output, selected);
        break;
      case Op::copy:
        thrust::copy(policy, values, values + n, output);
        break;
      case Op::copy_n:
        thrust::copy_n(policy, values, n, output);
        break;
      case Op::swap_ranges:
        thrust::swap_ranges(policy, values, values + n, output);
        break;
      case Op::uninitialized_copy:
        thrust::uninitialized_copy(policy, boxes, boxes + n, raw);
        break;
      case Op::uninitialized_copy_n:
        thrust::uninitialized_copy_n(policy, boxes, n, raw);
        break;
    }
  };
}

}  // namespace

Enqueue copy_thrust(Device& device, const Params& params, Buffers buffers) {
  const Task task = task_of(params);
  return task.is_u64 ? prepare<std::uint64_t>(device, task, buffers)
                     : prepare<std::uint32_t>(device, task, buffers);
}

std::string thrust_version() {
  return std::to_string(THRUST_MAJOR_VERSION) + "." + std::to_string(THRUST_MINOR_VERSION) + "." +
         std::to_string(THRUST_SUBMINOR_VERSION);
}

}  // namespace gpugauge::cuda
