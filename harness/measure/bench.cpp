#include "measure/bench.hpp"

#include <fmt/core.h>

#include "gpugauge/host.hpp"
#include "measure/host_memory.hpp"

namespace gpugauge {
namespace {

bool is_within_limits(const Accuracy& accuracy) {
  return accuracy.error <= accuracy.limit &&
         (!accuracy.max_error ||
          *accuracy.max_error <= accuracy.max_limit.value_or(*accuracy.max_error));
}

/// For a check that is older than `--limit`, and did not look at it.
void impose_limit(Verdict& verdict, double limit) {
  Accuracy& accuracy = verdict.accuracy;
  const bool is_exact = accuracy.limit == 0;
  if (is_exact || accuracy.limit == limit) return;
  const bool was_over = !is_within_limits(accuracy);
  if (accuracy.max_limit) *accuracy.max_limit *= limit / accuracy.limit;
  accuracy.limit = limit;
  if (was_over && is_within_limits(accuracy)) verdict.fault.clear();
}

}  // namespace

Verdict judge_results(const ProblemData& data, std::span<const ConstBytes> results) {
  Verdict verdict = data.problem->check(results);
  if (data.spec.limit) impose_limit(verdict, *data.spec.limit);
  const Accuracy& accuracy = verdict.accuracy;
  if (verdict.fault.empty() && !is_within_limits(accuracy)) {
    verdict.fault =
        accuracy.error <= accuracy.limit
            ? fmt::format("the largest error, {:.3g}, is not within its limit of {:.3g}",
                          accuracy.max_error.value_or(0), accuracy.max_limit.value_or(0))
            : fmt::format("the error, {:.3g}, is not within the limit of {:.3g}", accuracy.error,
                          accuracy.limit);
  }
  return verdict;
}

Bench::Bench(Device& device, const ProblemData& data, bool guard_zones)
    : device_(&device),
      data_(&data),
      loaded_(&data),
      guard_zones_(guard_zones),
      is_blind_(data.specs.size()) {
  placement(0);
  const Stopwatch locking;
  for (const BufferSpec& spec : data.specs) {
    page_locked_.push_back(device.allocate_host(spec.size_bytes));
  }
  locking_s_ = locking.elapsed_s();
}

Placement& Bench::placement(std::size_t index) {
  if (index == placements_.size()) placements_.emplace_back(*device_, data_->specs, guard_zones_);
  return placements_.at(index);
}

Bytes Bench::staging(std::size_t index) const {
  return {page_locked_[index].get(), data_->specs[index].size_bytes};
}

void Bench::load(Placement& placement, const ProblemData& inputs) {
  loaded_ = &inputs;
  for (std::size_t i = 0; i < inputs.specs.size(); ++i) {
    if (!holds_result(inputs.specs[i].role)) copy_bytes(inputs.initial[i], staging(i));
  }
  upload(placement);
  placement.remember_inputs();
}

double Bench::upload(const Placement& placement) {
  const std::vector<BufferSpec>& specs = data_->specs;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].role == Role::in_out) copy_bytes(loaded_->initial[i], staging(i));
  }
  device_->finish();
  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (specs[i].role != Role::output) device_->upload(staging(i), placement.buffers()[i], 0);
  }
  return stopwatch.elapsed_s();
}

double Bench::download(const Placement& placement) {
  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < data_->specs.size(); ++i) {
    if (holds_result(data_->specs[i].role)) {
      device_->download(placement.buffers()[i], 0, staging(i));
    }
  }
  return stopwatch.elapsed_s();
}

std::vector<ConstBytes> Bench::results() const {
  std::vector<ConstBytes> views;
  for (std::size_t i = 0; i < data_->specs.size(); ++i) {
    views.emplace_back(holds_result(data_->specs[i].role) ? staging(i) : loaded_->initial[i]);
  }
  return views;
}

std::string Bench::input_fault(Placement& placement) {
  if (placement.has_kept_inputs()) return {};
  for (std::size_t i = 0; i < data_->specs.size(); ++i) {
    if (data_->specs[i].role != Role::input) continue;
    const Bytes found = staging(i);
    const Bytes expected = loaded_->initial[i];
    device_->download(placement.buffers()[i], 0, found);
    if (const std::optional<std::size_t> at = first_difference(expected, found)) {
      return fmt::format("altered {}, which it must keep, at byte {}: {}", data_->specs[i].name,
                         *at, expected_and_found(expected[*at], found[*at]));
    }
  }
  return {};
}

bool Bench::check_is_blind_to(std::size_t index) {
  if (!is_blind_[index]) {
    std::vector<ConstBytes> views = results();
    const std::vector<std::uint32_t> poison(blocks_for(views[index].size(), sizeof(poison_word)),
                                            poison_word);
    views[index] = std::as_bytes(std::span(poison)).first(views[index].size());
    is_blind_[index] = judge_results(*loaded_, views).fault.empty();
  }
  return *is_blind_[index];
}

}  // namespace gpugauge
