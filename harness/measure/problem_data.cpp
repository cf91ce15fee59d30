#include "measure/problem_data.hpp"

#include "gpugauge/host.hpp"

namespace gpugauge {

ProblemData::ProblemData(std::unique_ptr<Problem> made)
    : problem(std::move(made)), specs(problem->buffers()) {
  for (const BufferSpec& spec : specs) {
    const std::size_t size_bytes = spec.role == Role::output ? 0 : spec.size_bytes;
    storage.push_back(allocate_pages(size_bytes));
    initial.emplace_back(storage.back().get(), size_bytes);
  }
  problem->generate(initial);
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].role != Role::output) specs[i].size_bytes = initial[i].size();
    if (specs[i].size_bytes == 0) {
      throw std::logic_error("the buffer " + specs[i].name + " is empty");
    }
  }
}

void require_room(const Problem& problem, const DeviceInfo& device, std::uint64_t host_bytes) {
  std::uint64_t needed_on_host = problem.reference_bytes();
  std::uint64_t needed_on_device = 0;
  std::uint64_t largest_buffer = 0;
  for (const BufferSpec& spec : problem.buffers()) {
    // The host has a page-locked copy of every buffer, and the original of every input.
    needed_on_host += spec.size_bytes * (spec.role == Role::output ? 1 : 2);
    needed_on_device += spec.size_bytes * (needs_restoring(spec.role) ? 2 : 1);
    largest_buffer = std::max<std::uint64_t>(largest_buffer, spec.size_bytes);
  }
  if (device.type == DeviceType::cpu) needed_on_host += needed_on_device;
  if (needed_on_host > host_bytes) throw OutOfMemory("host memory", needed_on_host, host_bytes);
  if (needed_on_device > device.memory_bytes) {
    throw OutOfMemory("memory on " + device.id, needed_on_device, device.memory_bytes);
  }
  if (largest_buffer > device.max_buffer_bytes) {
    throw OutOfMemory("a single buffer on " + device.id, largest_buffer, device.max_buffer_bytes);
  }
}

}  // namespace gpugauge
