#include "measure/placement.hpp"

#include <fmt/core.h>

#include "gpugauge/host.hpp"
#include "judge/problem_data.hpp"

namespace gpugauge {
namespace {

constexpr std::size_t guard_zone_bytes = std::size_t{64} << 10U;
constexpr std::size_t word_bytes = sizeof(poison_word);

}  // namespace

std::string expected_and_found(std::byte expected, std::byte found) {
  return fmt::format("expected {:#04x}, found {:#04x}", std::to_integer<unsigned>(expected),
                     std::to_integer<unsigned>(found));
}

Placement::Placement(Device& device, const std::vector<BufferSpec>& specs, bool guard_zones)
    : device_(&device), guard_bytes_(guard_zones ? guard_zone_bytes : 0) {
  for (const BufferSpec& spec : specs) {
    Slot slot;
    if (spec.aliases) {
      slot.with_guards = slots_.at(*spec.aliases).with_guards;
      buffers_.push_back(buffers_.at(*spec.aliases));
    } else {
      // No device has a buffer of no bytes.
      const std::size_t size_bytes = std::max<std::size_t>(spec.size_bytes, 1);
      slot.with_guards =
          device.allocate(blocks_for(size_bytes, word_bytes) * word_bytes + 2 * guard_bytes_);
      buffers_.push_back(device.slice(slot.with_guards, guard_bytes_, size_bytes));
    }
    buffers_.back().size_bytes = spec.size_bytes;
    buffers_.back().spec = std::make_shared<BufferSpec>(spec);
    if (needs_restoring(spec.role) && spec.size_bytes != 0) {
      slot.original = device.allocate(spec.size_bytes);
    }
    if (holds_result(spec.role)) results_.push_back(slot.with_guards);
    if (spec.role == Role::input) kept_inputs_.push_back(slot.with_guards);
    slots_.push_back(std::move(slot));
  }
}

void Placement::poison_everything() {
  for (const Slot& slot : slots_) device_->fill(slot.with_guards, poison_word);
  device_->finish();
}

void Placement::remember_inputs() {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].original.handle) device_->copy(buffers_[i], slots_[i].original);
  }
  inputs_digest_ = digest(kept_inputs_)();
}

void Placement::restore(std::uint32_t poison) {
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    const BufferSpec& spec = *buffers_[i].spec;
    if (slots_[i].original.handle) device_->copy(slots_[i].original, buffers_[i]);
    if (spec.role == Role::output && !spec.aliases) device_->fill(slots_[i].with_guards, poison);
  }
}

Enqueue Placement::withhold_inputs() {
  std::vector<Buffer> copies;
  try {
    for (const Buffer& input : kept_inputs_) copies.push_back(device_->allocate(input.size_bytes));
  } catch (const OutOfMemory&) {
    // Work that starts early is then still caught by what it writes before the outputs' poison.
    copies.clear();
  }
  for (std::size_t i = 0; i < copies.size(); ++i) {
    device_->copy(kept_inputs_[i], copies[i]);
    device_->fill(kept_inputs_[i], poison_word);
  }
  for (const Slot& slot : slots_) {
    if (slot.original.handle) device_->fill(slot.with_guards, poison_word);
  }
  device_->finish();
  return [this, copies] {
    for (std::size_t i = 0; i < copies.size(); ++i) device_->copy(copies[i], kept_inputs_[i]);
    restore();
  };
}

PendingDigest Placement::digest(Buffers buffers) {
  if (PendingDigest pending = device_->digest(buffers)) return pending;
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    std::vector<std::uint32_t> words(buffers[i].size_bytes / word_bytes);
    device_->download(buffers[i], 0, std::as_writable_bytes(std::span(words)));
    sum += digest_of_words(words, i);
  }
  return [sum] { return sum; };
}

PendingDigest Placement::digest_results() { return digest(results_); }

bool Placement::has_kept_inputs() { return digest(kept_inputs_)() == inputs_digest_; }

std::string Placement::guard_fault() const {
  if (guard_bytes_ == 0) return {};
  std::vector<std::byte> zone(guard_bytes_);
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    const BufferSpec& spec = *buffers_[index].spec;
    for (const std::size_t zone_begin : {std::size_t{0}, guard_bytes_ + spec.size_bytes}) {
      device_->download(slots_[index].with_guards, zone_begin, zone);
      for (std::size_t i = 0; i < zone.size(); ++i) {
        if (zone[i] == poison_at(zone_begin + i)) continue;
        return fmt::format("wrote {} {}, which has {} bytes, at byte {}: {}",
                           zone_begin == 0 ? "before the start of" : "past the end of", spec.name,
                           spec.size_bytes,
                           static_cast<std::int64_t>(zone_begin + i - guard_bytes_),
                           expected_and_found(poison_at(zone_begin + i), zone[i]));
      }
    }
  }
  return {};
}

}  // namespace gpugauge
