#include "measure/problem_data.hpp"

#include "gpugauge/host.hpp"
#include "measure/host_memory.hpp"

namespace gpugauge {

namespace {

/// Far from the seeds that people type, so that no earlier run has shown this input.
constexpr std::uint64_t seed_step = 1'000'000'007;

}  // namespace

ProblemData::ProblemData(const Workload& of, ProblemSpec made_from, std::unique_ptr<Problem> made)
    : workload(&of),
      spec(std::move(made_from)),
      problem(std::move(made)),
      specs(problem->buffers()) {
  for (const BufferSpec& buffer : specs) {
    const std::size_t size_bytes = buffer.role == Role::output ? 0 : buffer.size_bytes;
    storage.push_back(allocate_pages(size_bytes));
    initial.emplace_back(storage.back().get(), size_bytes);
  }
  problem->generate(initial);
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].role != Role::output) specs[i].size_bytes = initial[i].size();
    if (specs[i].type && specs[i].size_bytes != 0 &&
        specs[i].offset_bytes(specs[i].elements() - 1) + specs[i].type->size_bytes() >
            specs[i].size_bytes) {
      throw std::logic_error("the shape of the buffer " + specs[i].name + " does not fit its size");
    }
    if (specs[i].size_bytes == 0) {
      throw std::logic_error("the buffer " + specs[i].name + " is empty");
    }
  }
}

std::unique_ptr<ProblemData> ProblemData::other_input(std::uint64_t number) const {
  std::uint64_t input_bytes = 0;
  for (const Bytes input : initial) input_bytes += input.size();
  if (!spec.input.empty() || input_bytes == 0 ||
      input_bytes + problem->reference_bytes() > available_host_bytes()) {
    return nullptr;
  }
  ProblemSpec reseeded = spec;
  reseeded.seed += number * seed_step;
  auto other = std::make_unique<ProblemData>(*workload, reseeded, workload->make_problem(reseeded));
  problem->require_able_to_fail(*other->problem);
  const auto is_alike = [](const BufferSpec& a, const BufferSpec& b) {
    return a.size_bytes == b.size_bytes && a.shape == b.shape;
  };
  const auto is_equal = [](ConstBytes a, ConstBytes b) { return !first_difference(a, b); };
  if (!std::equal(specs.begin(), specs.end(), other->specs.begin(), other->specs.end(), is_alike) ||
      std::equal(initial.begin(), initial.end(), other->initial.begin(), is_equal)) {
    return nullptr;
  }
  return other;
}

void require_room(const Problem& problem, const DeviceInfo& device, std::uint64_t host_bytes) {
  std::uint64_t needed_on_host = problem.reference_bytes();
  std::uint64_t needed_on_device = 0;
  std::uint64_t largest_buffer = 0;
  for (const BufferSpec& spec : problem.buffers()) {
    // The host has a page-locked copy of every buffer, and the original of every input.
    needed_on_host += spec.size_bytes * (spec.role == Role::output ? 1 : 2);
    if (!spec.aliases) needed_on_device += spec.size_bytes * (needs_restoring(spec.role) ? 2 : 1);
    largest_buffer = std::max<std::uint64_t>(largest_buffer, spec.size_bytes);
  }
  if (device.type == DeviceType::cpu || device.shares_host_memory) {
    needed_on_host += needed_on_device;
  }
  if (needed_on_host > host_bytes) throw OutOfMemory("host memory", needed_on_host, host_bytes);
  if (needed_on_device > device.memory_bytes) {
    throw OutOfMemory("memory on " + device.id, needed_on_device, device.memory_bytes);
  }
  if (largest_buffer > device.max_buffer_bytes) {
    throw OutOfMemory("a single buffer on " + device.id, largest_buffer, device.max_buffer_bytes);
  }
}

}  // namespace gpugauge
