#include "measure/unwritten.hpp"

#include <fmt/core.h>

#include <cmath>

namespace gpugauge {
namespace {

constexpr std::size_t least_parallel_elements = 65536;

/// An untyped buffer is searched as a row of words.
BufferSpec searchable(BufferSpec spec) {
  if (!spec.type) {
    spec = {spec.name, spec.role, spec.size_bytes, spec.size_bytes < 4 ? types::u8 : types::u32};
  }
  return spec;
}

bool holds_fill(ConstBytes bytes, std::size_t offset, std::size_t size, std::uint32_t word) {
  for (std::size_t i = offset; i < offset + size; ++i) {
    if (bytes[i] != poison_at(i, word)) return false;
  }
  return true;
}

/// The first element that has a number, given by its offset, for which `is_bad` holds.
template <class Test>
std::optional<std::size_t> first_element(const BufferSpec& spec, const Test& is_bad) {
  const std::size_t count = spec.elements();
  const ElementType type = spec.type.value();
  const bool is_dense = spec.strides.empty();
  std::size_t first = count;
#pragma omp parallel for reduction(min : first) if (count > least_parallel_elements)
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t offset = is_dense ? i * type.size_bytes() : spec.offset_bytes(i);
    for (std::size_t part = 0; part < type.numbers; ++part) {
      if (is_bad(offset + part * type.number_bytes)) first = std::min(first, i);
    }
  }
  return first < count ? std::optional(first) : std::nullopt;
}

/// Poison is NaN, so one quick pass clears nearly every output.
std::string float_fault(DeviceProblem& problem, std::size_t index) {
  const BufferSpec& spec = problem.data().specs[index];
  const ElementType type = spec.type.value();
  const ConstBytes found = problem.results().buffers[index];
  const auto not_a_number = first_element(
      spec, [&](std::size_t offset) { return std::isnan(float_at(type, &found[offset])); });
  if (!not_a_number) return {};
  const auto poisoned = first_element(spec, [&](std::size_t offset) {
    return holds_fill(found, offset, type.number_bytes, poison_word);
  });
  if (poisoned) return spec.element_name(*poisoned) + " is unwritten";
  return problem.check_is_blind_to(index) ? spec.element_name(*not_a_number) + " is NaN" : "";
}

}  // namespace

std::string find_unwritten(DeviceProblem& problem, Placement& placement, const Enqueue& call) {
  const std::vector<BufferSpec>& specs = problem.data().specs;
  for (std::size_t index = 0; index < specs.size(); ++index) {
    if (specs[index].role != Role::output) continue;
    if (specs[index].type && specs[index].type->is_float() && specs[index].type->number_bytes > 1) {
      if (std::string fault = float_fault(problem, index); !fault.empty()) return fault;
      continue;
    }
    const BufferSpec spec = searchable(specs[index]);
    const ConstBytes found = problem.results().buffers[index];
    const auto is_poisoned = [size = spec.type.value().number_bytes](ConstBytes bytes,
                                                                     std::size_t offset) {
      return holds_fill(bytes, offset, size, poison_word);
    };
    if (!first_element(spec, [&](std::size_t offset) { return is_poisoned(found, offset); })) {
      continue;
    }
    // An untyped buffer may have padding, and only its check knows where.
    if (!specs[index].type && !problem.check_is_blind_to(index)) continue;

    placement.restore(~poison_word);
    call();
    problem.device().finish();
    std::vector<std::byte> again(found.size());
    problem.device().download(placement.buffers()[index], 0, again);
    placement.restore();
    const auto unwritten = first_element(spec, [&](std::size_t offset) {
      return is_poisoned(found, offset) && !is_poisoned(again, offset);
    });
    if (!unwritten) continue;
    return specs[index].type ? spec.element_name(*unwritten) + " is unwritten"
                             : fmt::format("{} is unwritten at byte {}", spec.name,
                                           spec.offset_bytes(*unwritten));
  }
  return {};
}

}  // namespace gpugauge
