#include "measure/device_problem.hpp"

#include <fmt/core.h>

#include "gpugauge/host.hpp"

namespace gpugauge {

DeviceProblem::DeviceProblem(Device& device, JudgeClient& judge, std::unique_ptr<ProblemData> data,
                             bool guard_zones)
    : device_(&device),
      judge_(&judge),
      data_(std::move(data)),
      loaded_(data_.get()),
      guard_zones_(guard_zones),
      results_(HostBuffers::create(data_->specs, holds_result)),
      is_blind_(data_->specs.size()) {
  placement(0);
}

std::unique_ptr<ProblemData> DeviceProblem::other_input(std::uint64_t number) const {
  ProblemKey key = data_->key;
  key.input = number;
  return judge_->problem(key);
}

Placement& DeviceProblem::placement(std::size_t index) {
  if (index == placements_.size()) placements_.emplace_back(*device_, data_->specs, guard_zones_);
  return placements_.at(index);
}

void DeviceProblem::load(Placement& placement, const ProblemData& inputs) {
  loaded_ = &inputs;
  device_->finish();
  for (std::size_t i = 0; i < inputs.specs.size(); ++i) {
    const ConstBytes input = inputs.initial.buffers[i];
    if (!input.empty()) device_->upload(input, placement.buffers()[i], 0);
  }
  placement.remember_inputs();
}

const HostBuffers& DeviceProblem::download(const Placement& placement) {
  for (std::size_t i = 0; i < data_->specs.size(); ++i) {
    const Bytes result = results_.buffers[i];
    if (!result.empty()) device_->download(placement.buffers()[i], 0, result);
  }
  return results_;
}

std::string DeviceProblem::input_fault(Placement& placement) {
  if (placement.has_kept_inputs()) return {};
  for (std::size_t i = 0; i < data_->specs.size(); ++i) {
    const ConstBytes expected = loaded_->initial.buffers[i];
    if (data_->specs[i].role != Role::input || expected.empty()) continue;
    const std::shared_ptr<std::byte> pages = allocate_pages(expected.size());
    const Bytes found(pages.get(), expected.size());
    device_->download(placement.buffers()[i], 0, found);
    if (const std::optional<std::size_t> at = first_difference(expected, found)) {
      return fmt::format("altered {}, which it must keep, at byte {}: {}", data_->specs[i].name,
                         *at, expected_and_found(expected[*at], found[*at]));
    }
  }
  return {};
}

bool DeviceProblem::check_is_blind_to(std::size_t index) {
  if (!is_blind_[index]) {
    const HostBuffers poisoned = HostBuffers::create(data_->specs, holds_result);
    for (std::size_t i = 0; i < poisoned.buffers.size(); ++i) {
      copy_bytes(results_.buffers[i], poisoned.buffers[i]);
    }
    std::size_t offset = 0;
    for (std::byte& each : poisoned.buffers[index]) each = poison_at(offset++);
    is_blind_[index] = judge_->verdict(loaded_->key, poisoned).fault.empty();
  }
  return *is_blind_[index];
}

const DeviceProblem::Staging& DeviceProblem::staging() {
  if (!staging_) {
    Staging locked;
    const Stopwatch stopwatch;
    for (const BufferSpec& spec : data_->specs) {
      locked.pages.push_back(
          device_->allocate_host(std::clamp<std::size_t>(spec.size_bytes, 1, most_locked_bytes)));
    }
    locked.locking_s = stopwatch.elapsed_s();
    staging_ = std::move(locked);
  }
  return *staging_;
}

}  // namespace gpugauge
