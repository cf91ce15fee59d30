#include "measure/bench.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "gpugauge/check.hpp"
#include "gpugauge/host.hpp"
#include "measure/host_memory.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t guard_zone_bytes = std::size_t{64} << 10U;
constexpr std::size_t word_bytes = sizeof(poison_word);

std::byte poison_at(std::size_t offset_bytes) {
  return std::bit_cast<std::array<std::byte, word_bytes>>(poison_word)[offset_bytes % word_bytes];
}

std::string expected_and_found(std::byte expected, std::byte found) {
  return fmt::format("expected {:#04x}, found {:#04x}", std::to_integer<unsigned>(expected),
                     std::to_integer<unsigned>(found));
}

}  // namespace

Bench::Bench(Device& device, const ProblemData& data, bool guard_zones)
    : device_(&device), data_(&data), guard_bytes_(guard_zones ? guard_zone_bytes : 0) {
  for (std::size_t i = 0; i < data.specs.size(); ++i) {
    const std::size_t size_bytes = data.specs[i].size_bytes;
    Slot& slot = slots_.emplace_back();
    slot.with_guards =
        device.allocate(blocks_for(size_bytes, word_bytes) * word_bytes + 2 * guard_bytes_);
    buffers_.push_back(device.slice(slot.with_guards, guard_bytes_, size_bytes));

    const Stopwatch locking;
    slot.page_locked = device.allocate_host(size_bytes);
    locking_s_ += locking.elapsed_s();
    copy_bytes(data.initial[i], staging(i));
    if (needs_restoring(data.specs[i].role)) slot.original = upload_table(device, staging(i));
  }
}

Bytes Bench::staging(std::size_t index) const {
  return {slots_[index].page_locked.get(), data_->specs[index].size_bytes};
}

void Bench::poison_everything() {
  for (const Slot& slot : slots_) device_->fill(slot.with_guards, poison_word);
  device_->finish();
}

void Bench::poison_outputs() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (data_->specs[i].role == Role::output) device_->fill(slots_[i].with_guards, poison_word);
  }
}

void Bench::restore() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (needs_restoring(data_->specs[i].role)) device_->copy(slots_[i].original, buffers_[i]);
  }
}

double Bench::upload() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (data_->specs[i].role == Role::in_out) copy_bytes(data_->initial[i], staging(i));
  }
  device_->finish();
  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (data_->specs[i].role != Role::output) device_->upload(staging(i), buffers_[i], 0);
  }
  return stopwatch.elapsed_s();
}

double Bench::download() {
  const Stopwatch stopwatch;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (holds_result(data_->specs[i].role)) device_->download(buffers_[i], 0, staging(i));
  }
  return stopwatch.elapsed_s();
}

std::vector<ConstBytes> Bench::results() const {
  std::vector<ConstBytes> views;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    views.emplace_back(holds_result(data_->specs[i].role) ? staging(i) : data_->initial[i]);
  }
  return views;
}

std::string Bench::guard_fault(std::size_t index) const {
  if (guard_bytes_ == 0) return {};
  const BufferSpec& spec = data_->specs[index];
  std::vector<std::byte> zone(guard_bytes_);
  for (const std::size_t zone_begin : {std::size_t{0}, guard_bytes_ + spec.size_bytes}) {
    device_->download(slots_[index].with_guards, zone_begin, zone);
    for (std::size_t i = 0; i < zone.size(); ++i) {
      if (zone[i] == poison_at(zone_begin + i)) continue;
      return fmt::format("wrote {} {}, which has {} bytes, at byte {}: {}",
                         zone_begin == 0 ? "before the start of" : "past the end of", spec.name,
                         spec.size_bytes, static_cast<std::int64_t>(zone_begin + i - guard_bytes_),
                         expected_and_found(poison_at(zone_begin + i), zone[i]));
    }
  }
  return {};
}

std::string Bench::input_fault(std::size_t index) const {
  if (data_->specs[index].role != Role::input) return {};
  const Bytes found = staging(index);
  const Bytes expected = data_->initial[index];
  device_->download(buffers_[index], 0, found);
  const std::optional<std::size_t> at = first_difference(expected, found);
  if (!at) return {};
  return fmt::format("altered {}, which it must keep, at byte {}: {}", data_->specs[index].name,
                     *at, expected_and_found(expected[*at], found[*at]));
}

Verdict Bench::verify() {
  device_->finish();
  download();
  Verdict verdict = problem().check(results());
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    for (const std::string& fault : {guard_fault(i), input_fault(i)}) {
      if (!fault.empty()) verdict.fault += (verdict.fault.empty() ? "" : "; ") + fault;
    }
  }
  return verdict;
}

}  // namespace gpugauge
