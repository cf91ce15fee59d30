#include "workloads/copy.hpp"

#include <algorithm>
#include <memory>

#include "bindings.hpp"

namespace gpugauge::cpu {
namespace {

using namespace copy;

template <class T>
struct Arrays {
  T* values;
  T* output;
  const std::uint32_t* map;
  const std::uint32_t* stencil;
};

template <class T>
void move_slice(const Task task, const Arrays<T> arrays, std::size_t begin, std::size_t end) {
  const auto [values, output, map, stencil] = arrays;
  const auto* boxes = reinterpret_cast<const Boxed<T>*>(values);
  auto* raw = reinterpret_cast<Boxed<T>*>(output);
  switch (task.op) {
    case Op::gather:
      for (std::size_t i = begin; i < end; ++i) output[i] = values[map[i]];
      break;
    case Op::gather_if:
      for (std::size_t i = begin; i < end; ++i) {
        if (selects(task.predicate, stencil[i])) output[i] = values[map[i]];
      }
      break;
    case Op::scatter:
      for (std::size_t i = begin; i < end; ++i) output[map[i]] = values[i];
      break;
    case Op::scatter_if:
      for (std::size_t i = begin; i < end; ++i) {
        if (selects(task.predicate, stencil[i])) output[map[i]] = values[i];
      }
      break;
    case Op::copy:
      std::copy(values + begin, values + end, output + begin);
      break;
    case Op::copy_n:
      std::copy_n(values + begin, end - begin, output + begin);
      break;
    case Op::swap_ranges:
      std::swap_ranges(values + begin, values + end, output + begin);
      break;
    case Op::uninitialized_copy:
      std::uninitialized_copy(boxes + begin, boxes + end, raw + begin);
      break;
    case Op::uninitialized_copy_n:
      std::uninitialized_copy_n(boxes + begin, end - begin, raw + begin);
      break;
  }
}

template <class T>
Enqueue prepare(const Task& task, Buffers buffers) {
  const Arrays<T> arrays{
      buffers[values_buffer].as<T>(), buffers[output_buffer].as<T>(),
      has_map(task.op) ? buffers[map_buffer].as<std::uint32_t>() : nullptr,
      has_stencil(task.op) ? buffers[stencil_buffer].as<std::uint32_t>() : nullptr};
  return [task, arrays] {
    for_each_slice(task.count(), [&](std::size_t begin, std::size_t end) {
      move_slice(task, arrays, begin, end);
    });
  };
}

}  // namespace

Enqueue copy_std(Device& /*device*/, const Params& params, Buffers buffers) {
  const Task task = task_of(params);
  return task.is_u64 ? prepare<std::uint64_t>(task, buffers)
                     : prepare<std::uint32_t>(task, buffers);
}

}  // namespace gpugauge::cpu
