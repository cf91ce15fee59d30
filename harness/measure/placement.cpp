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
    Slot slot = spec.aliases
                    ? Slot{slots_.at(*spec.aliases).buffer, slots_.at(*spec.aliases).with_guards}
                    : allocate(spec);
    slot.buffer.spec = std::make_shared<BufferSpec>(spec);
    buffers_.push_back(slot.buffer);
    if (needs_restoring(spec.role) && spec.size_bytes != 0) {
      slot.original = device.allocate(spec.size_bytes);
    }
    if (holds_result(spec.role)) results_.push_back(slot.with_guards);
    if (spec.role == Role::input) kept_inputs_.push_back(slot.with_guards);
    slots_.push_back(std::move(slot));
  }
}

Placement::Slot Placement::allocate(const BufferSpec& spec) {
  if (spec.misalignment_bytes != 0 && !device_->describe().slices_anywhere) {
    throw Unsupported("this device's buffers are always aligned");
  }
  // No device has a buffer of no bytes.
  const std::size_t size_bytes = std::max<std::size_t>(spec.size_bytes, 1);
  const Buffer with_guards = device_->allocate(
      blocks_for(spec.misalignment_bytes + size_bytes, word_bytes) * word_bytes + 2 * guard_bytes_);
  Buffer buffer = device_->slice(with_guards, guard_bytes_ + spec.misalignment_bytes, size_bytes);
  buffer.size_bytes = spec.size_bytes;
  buffer.spec = std::make_shared<BufferSpec>(spec);
  return {buffer, with_guards};
}

void Placement::set_scratch(const std::vector<BufferSpec>& specs) {
  scratch_.clear();
  for (const BufferSpec& spec : specs) {
    const Slot& slot = scratch_.emplace_back(allocate(spec));
    device_->fill(slot.with_guards, poison_word);
    const std::size_t whole_words_bytes = spec.size_bytes / word_bytes * word_bytes;
    if (whole_words_bytes != 0) {
      device_->fill(device_->slice(slot.with_guards, guard_bytes_, whole_words_bytes), 0);
    }
  }
  if (!specs.empty()) device_->finish();
}

std::vector<Buffer> Placement::buffers_and_scratch() const {
  std::vector<Buffer> all = buffers_;
  for (const Slot& slot : scratch_) all.push_back(slot.buffer);
  return all;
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

void Placement::copy_inputs(Placement& from) {
  from.restore();
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    if (holds_input(buffers_[i].spec->role) && buffers_[i].size_bytes != 0) {
      device_->copy(from.buffers_[i], buffers_[i]);
    }
  }
  remember_inputs();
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

std::string Placement::guard_fault(const Slot& slot) const {
  const BufferSpec& spec = *slot.buffer.spec;
  const std::size_t start = guard_bytes_ + spec.misalignment_bytes;
  for (const bool is_before : {true, false}) {
    const std::size_t zone_begin = is_before ? 0 : start + spec.size_bytes;
    std::vector<std::byte> zone(is_before ? start : guard_bytes_);
    device_->download(slot.with_guards, zone_begin, zone);
    for (std::size_t i = 0; i < zone.size(); ++i) {
      if (zone[i] == poison_at(zone_begin + i)) continue;
      return fmt::format("wrote {} {}, which has {} bytes, at byte {}: {}",
                         is_before ? "before the start of" : "past the end of", spec.name,
                         spec.size_bytes, static_cast<std::int64_t>(zone_begin + i - start),
                         expected_and_found(poison_at(zone_begin + i), zone[i]));
    }
  }
  return {};
}

std::string Placement::guard_fault() const {
  if (guard_bytes_ == 0) return {};
  for (const std::vector<Slot>* slots : {&slots_, &scratch_}) {
    for (const Slot& slot : *slots) {
      if (std::string fault = guard_fault(slot); !fault.empty()) return fault;
    }
  }
  return {};
}

}  // namespace gpugauge
