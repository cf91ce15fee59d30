#include <array>
#include <new>
#include <optional>

#include "stockham.h"
#include "stockham.hpp"

/// It has one of the two.
struct stockham_plan {
  std::optional<stockham::CudaPlan> cuda{};
  std::optional<stockham::OpenclPlan> opencl{};
};

namespace stockham {
namespace {

thread_local std::string last_error;

template <class Work>
stockham_status status_of(Work work) {
  const auto failed = [](stockham_status status, const std::exception& error) {
    last_error = error.what();
    return status;
  };
  try {
    work();
    return STOCKHAM_OK;
  } catch (const std::invalid_argument& error) {
    return failed(STOCKHAM_INVALID_ARGUMENT, error);
  } catch (const Unsupported& error) {
    return failed(STOCKHAM_UNSUPPORTED, error);
  } catch (const OutOfMemory& error) {
    return failed(STOCKHAM_OUT_OF_MEMORY, error);
  } catch (const std::bad_alloc& error) {
    return failed(STOCKHAM_OUT_OF_MEMORY, error);
  } catch (const std::exception& error) {
    return failed(STOCKHAM_ERROR, error);
  }
}

template <class Value>
Value& given(Value* value, const char* name) {
  if (value == nullptr) {
    throw std::invalid_argument(std::string("stockham: null was given for ") + name);
  }
  return *value;
}

/// The C++ value of a C enumerator.
template <class Value, std::size_t count>
Value chosen(const std::array<Value, count>& values, std::size_t number, const char* name) {
  if (number >= count) throw std::invalid_argument(std::string("stockham: unknown ") + name);
  return values[number];
}

std::optional<Type> type_of(stockham_type type) {
  constexpr std::array<std::optional<Type>, 6> types{std::nullopt, Type::f32,  Type::f64,
                                                     Type::f16,    Type::bf16, Type::i16};
  return chosen(types, type, "type");
}

std::vector<std::size_t> list_of(const std::size_t* values, std::size_t count) {
  return {values, values == nullptr ? nullptr : values + count};
}

/// In C a batch is an axis like any other, so the C++ batch is 1.
std::vector<std::size_t> strides_of(const std::size_t* values, std::size_t count) {
  std::vector<std::size_t> strides = list_of(values, count);
  if (!strides.empty()) strides.insert(strides.begin(), 0);
  return strides;
}

Transform transform_of(const stockham_transform& c) {
  constexpr std::array kinds{
      Kind::c2c,           Kind::c2c_inverse,      Kind::r2c,        Kind::c2r, Kind::power,
      Kind::convolve_real, Kind::convolve_complex, Kind::spectrogram};
  if ((c.axes == nullptr) != (c.axis_count == 0)) {
    throw std::invalid_argument("stockham: give both axes and axis_count, or neither");
  }
  return {.shape = list_of(c.shape, c.rank),
          .kind = chosen(kinds, c.kind, "kind"),
          .type = type_of(c.type).value_or(Type::f32),
          .in_place = c.in_place != 0,
          .input_strides = strides_of(c.input_strides, c.rank),
          .output_strides =
              strides_of(c.output_strides, c.rank + (c.kind == STOCKHAM_SPECTROGRAM ? 1 : 0)),
          .samples = c.samples,
          .hop = c.hop,
          .window = chosen(std::array{Window::none, Window::hann}, c.window, "window"),
          .axes = list_of(c.axes, c.axis_count),
          .scale = c.scale == 0 ? 1 : c.scale,
          .input_shape = list_of(c.input_shape, c.rank),
          .output_shape = list_of(c.output_shape, c.rank),
          .filter_strides = strides_of(c.filter_strides, c.rank),
          .output_type = type_of(c.output_type),
          .filter_type = type_of(c.filter_type),
          .has_real_input = c.has_real_input != 0,
          .is_unaligned = c.is_unaligned != 0};
}

template <class Make>
stockham_status make_plan(const stockham_transform* transform, const stockham_options* options,
                          stockham_plan** plan, Make make) {
  return status_of([&] {
    given(plan, "the plan") = nullptr;
    const stockham_options own = options == nullptr ? stockham_options{} : *options;
    *plan = new stockham_plan(make(transform_of(given(transform, "the transform")),
                                   Options{own.caller_gives_scratch != 0, own.alternative}));
  });
}

template <class ApiPlan, class Queue, class Input, class Output>
void run_plan(const std::optional<ApiPlan>& plan, Queue queue, const stockham_buffers& c,
              Buffers<Input, Output> /*of the API*/) {
  if (!plan) throw std::invalid_argument("stockham: the plan is for the other API");
  const auto handle = [](const void* buffer) {
    return static_cast<Output>(const_cast<void*>(buffer));
  };
  plan->run(queue, {handle(c.input), handle(c.output), handle(c.filter), handle(c.scratch),
                    c.input_offset_bytes, c.output_offset_bytes, c.filter_offset_bytes,
                    c.scratch_offset_bytes});
}

const Plan& either(const stockham_plan* plan) {
  static const Plan none;
  if (plan != nullptr && plan->cuda) return *plan->cuda;
  return plan != nullptr && plan->opencl ? *plan->opencl : none;
}

}  // namespace
}  // namespace stockham

using namespace stockham;

stockham_status stockham_plan_cuda(const stockham_transform* transform,
                                   const stockham_options* options, stockham_plan** plan) {
  return make_plan(transform, options, plan, [](const Transform& what, const Options& how) {
    return stockham_plan{.cuda = CudaPlan(what, how)};
  });
}

stockham_status stockham_plan_opencl(_cl_command_queue* queue, const stockham_transform* transform,
                                     const stockham_options* options, stockham_plan** plan) {
  return make_plan(transform, options, plan, [=](const Transform& what, const Options& how) {
    return stockham_plan{.opencl = OpenclPlan(queue, what, how)};
  });
}

stockham_status stockham_run_cuda(const stockham_plan* plan, CUstream_st* stream,
                                  const stockham_buffers* buffers) {
  return status_of([&] {
    run_plan(given(plan, "the plan").cuda, stream, given(buffers, "the buffers"), CudaBuffers{});
  });
}

stockham_status stockham_run_opencl(const stockham_plan* plan, _cl_command_queue* queue,
                                    const stockham_buffers* buffers) {
  return status_of([&] {
    run_plan(given(plan, "the plan").opencl, queue, given(buffers, "the buffers"), OpenclBuffers{});
  });
}

void stockham_destroy(stockham_plan* plan) { delete plan; }

size_t stockham_scratch_bytes(const stockham_plan* plan) { return either(plan).scratch_bytes(); }

size_t stockham_alternatives(const stockham_plan* plan) { return either(plan).alternatives(); }

const char* stockham_description(const stockham_plan* plan) {
  return either(plan).description().c_str();
}

const char* stockham_last_error() { return last_error.c_str(); }
