#include "judge/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "gpugauge/host.hpp"
#include "judge/limits.hpp"

namespace gpugauge {
namespace {

/// Far from the seeds that people type, so that no earlier run has shown this input.
constexpr std::uint64_t seed_step = 1'000'000'007;
constexpr std::size_t most_remembered_outputs = 1024;
/// A machine has only some thousand segments of shared memory, so each counts as this share.
constexpr std::uint64_t most_kept_problems = 256;

std::uint64_t total_bytes(const std::vector<Bytes>& buffers) {
  std::uint64_t total = 0;
  for (const Bytes buffer : buffers) total += buffer.size();
  return total;
}

std::uint64_t digest_of(const std::vector<Bytes>& buffers) {
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    // Each buffer lies in whole pages, so its last word can be read.
    sum += digest_of_words({reinterpret_cast<const std::uint32_t*>(buffers[i].data()),
                            blocks_for(buffers[i].size(), sizeof(std::uint32_t))},
                           i);
  }
  return sum;
}

void require_fitting_shape(const BufferSpec& spec) {
  if (!spec.type && spec.size_bytes == 0) {
    throw std::logic_error("the buffer " + spec.name + " is empty");
  }
  if (spec.type && spec.elements() != 0 &&
      spec.offset_bytes(spec.elements() - 1) + spec.type->size_bytes() > spec.size_bytes) {
    throw std::logic_error("the shape of the buffer " + spec.name + " does not fit its size");
  }
}

}  // namespace

/// A problem on one input.
struct Judge::Instance {
  Instance(const ProblemKey& key, std::uint64_t seed, std::unique_ptr<Problem> made)
      : data{key, seed, made->buffers()}, problem(std::move(made)) {
    data.initial = HostBuffers::create(data.specs, holds_input);
    problem->generate(data.initial.buffers);
    for (std::size_t i = 0; i < data.specs.size(); ++i) {
      BufferSpec& spec = data.specs[i];
      if (holds_input(spec.role)) spec.size_bytes = data.initial.buffers[i].size();
      require_fitting_shape(spec);
    }
    data.work = problem->work();
    digest = digest_of(data.initial.buffers);
  }

  [[nodiscard]] std::vector<ConstBytes> beside_inputs(const HostBuffers& results) const {
    std::vector<ConstBytes> views;
    for (std::size_t i = 0; i < data.specs.size(); ++i) {
      views.emplace_back((holds_result(data.specs[i].role) ? results : data.initial).buffers.at(i));
    }
    return views;
  }

  /// A workload that does not state its reference's size is taken to keep it in float64.
  [[nodiscard]] std::uint64_t host_bytes() const {
    std::uint64_t result_bytes = 0;
    for (const BufferSpec& spec : data.specs) {
      if (holds_result(spec.role)) result_bytes += spec.size_bytes;
    }
    return total_bytes(data.initial.buffers) +
           std::max(problem->reference_bytes(), 2 * result_bytes);
  }

  ProblemData data;
  std::unique_ptr<Problem> problem;
  std::uint64_t digest = 0;
};

/// One problem, on all of its inputs.
struct Judge::Entry {
  /// By the input's number. Null where there is no such input.
  std::map<std::uint64_t, std::unique_ptr<Instance>> instances;
  /// By the digests of the inputs and of the output. They outlive the instances.
  std::map<std::pair<std::uint64_t, std::uint64_t>, Verdict> passed;
  std::exception_ptr refusal;
  /// What the host had free before the problem took its share.
  std::uint64_t host_bytes = 0;
  std::uint64_t kept_bytes = 0;
};

Judge::Judge(const Catalog& catalog, Settings settings, std::string input_file)
    : catalog_(&catalog),
      settings_(std::move(settings)),
      input_file_(std::move(input_file)),
      budget_bytes_(settings_.rounds > 1 ? available_host_bytes() / 8 : 0) {}

Judge::~Judge() = default;

Judge::Entry& Judge::enter(const ProblemKey& key) {
  const bool is_by_device = find_workload(*catalog_, key.workload).has_reference_on_device;
  std::unique_ptr<Entry>& entry = entries_[fmt::format(
      "{}/{}/{}", key.workload, config_text(key.params), is_by_device ? key.device.id : "")];
  if (!entry) entry = std::make_unique<Entry>();
  if (current_ != entry.get()) {
    if (current_ != nullptr) leave(*current_);
    current_ = entry.get();
    kept_bytes_ -= std::exchange(entry->kept_bytes, 0);
  }
  return *entry;
}

/// Later rounds try no second input.
void Judge::leave(Entry& entry) {
  std::erase_if(entry.instances,
                [](const auto& each) { return each.first != 0 && each.first != setup_input; });
  std::uint64_t size_bytes = 0;
  for (const auto& [number, each] : entry.instances) {
    if (each) size_bytes += std::max(each->host_bytes(), budget_bytes_ / most_kept_problems);
  }
  if (kept_bytes_ + size_bytes < budget_bytes_) {
    kept_bytes_ += entry.kept_bytes = size_bytes;
  } else {
    entry.instances.clear();
  }
  if (budget_bytes_ == 0) entry.passed.clear();
}

ProblemSpec Judge::spec_for(const ProblemKey& key) const {
  return {key.params,     settings_.seed + key.input * seed_step,
          input_file_,    settings_.limit,
          settings_.seed, key.device.id,
          key.device.card};
}

std::unique_ptr<Judge::Instance> Judge::make_first(const ProblemKey& key, Entry& entry) {
  const ProblemSpec spec = spec_for(key);
  entry.host_bytes = available_host_bytes() + kept_bytes_;
  std::unique_ptr<Problem> problem = find_workload(*catalog_, key.workload).make_problem(spec);
  const std::vector<BufferSpec> specs = problem->buffers();
  require_room(specs, problem->reference_bytes(), key.device, entry.host_bytes);
  // What is kept of other problems must not cost this one its second input.
  std::uint64_t size_bytes = problem->reference_bytes();
  for (const BufferSpec& each : specs) size_bytes += 2 * each.size_bytes;
  if (4 * size_bytes > entry.host_bytes) {
    for (const auto& [name, other] : entries_) {
      other->instances.clear();
      other->kept_bytes = kept_bytes_ = 0;
    }
  }
  return std::make_unique<Instance>(key, spec.seed, std::move(problem));
}

std::unique_ptr<Judge::Instance> Judge::make_other(const ProblemKey& key, const ProblemSpec& spec,
                                                   const Instance& first) {
  const std::uint64_t input_bytes = total_bytes(first.data.initial.buffers);
  std::uint64_t needed_bytes = input_bytes + first.problem->reference_bytes();
  // A device in the host's memory takes its pages only when they are first written.
  if (key.device.type == DeviceType::cpu) {
    for (const BufferSpec& each : first.data.specs) needed_bytes += 4 * each.size_bytes;
  }
  if (!input_file_.empty() || input_bytes == 0 || needed_bytes > available_host_bytes()) {
    return nullptr;
  }
  auto other = std::make_unique<Instance>(
      key, spec.seed, find_workload(*catalog_, key.workload).make_problem(spec));
  const auto is_alike = [](const BufferSpec& a, const BufferSpec& b) {
    return a.size_bytes == b.size_bytes && a.shape == b.shape && a.strides == b.strides;
  };
  const bool fits = std::ranges::equal(first.data.specs, other->data.specs, is_alike);
  return fits && other->digest != first.digest ? std::move(other) : nullptr;
}

/// An output of a few numbers, such as a loss, may be the same on two inputs by chance. Other seeds
/// are then tried before the problem is refused.
std::unique_ptr<Judge::Instance> Judge::make_second(const ProblemKey& key, const Instance& first) {
  constexpr std::size_t few_numbers_bytes = 32;
  const bool has_few_numbers = std::ranges::any_of(first.data.specs, [](const BufferSpec& it) {
    return holds_result(it.role) && it.size_bytes <= few_numbers_bytes;
  });
  ProblemSpec spec = spec_for(key);
  for (int tries_left = has_few_numbers ? 5 : 0;; --tries_left, ++spec.seed) {
    std::unique_ptr<Instance> other = make_other(key, spec, first);
    try {
      first.problem->require_able_to_fail(other ? other->problem.get() : nullptr);
      return other;
    } catch (const Refused&) {
      if (tries_left == 0 || !other) throw;
    }
  }
}

Judge::Instance* Judge::instance(const ProblemKey& key) {
  Entry& entry = enter(key);
  if (entry.refusal) std::rethrow_exception(entry.refusal);
  if (entry.instances.contains(key.input)) return entry.instances.at(key.input).get();
  try {
    if (key.input == 0) {
      std::unique_ptr<Instance> first = make_first(key, entry);
      return (entry.instances[0] = std::move(first)).get();
    }
    const Instance& first = *instance({key.workload, key.params, key.device});
    // Those after the second are wanted one at a time.
    std::erase_if(entry.instances, [](const auto& each) {
      return each.first > second_input && each.first != setup_input;
    });
    std::unique_ptr<Instance> other =
        key.input == second_input ? make_second(key, first) : make_other(key, spec_for(key), first);
    return (entry.instances[key.input] = std::move(other)).get();
  } catch (const Refused&) {
    entry.refusal = std::current_exception();
    throw;
  }
}

const ProblemData* Judge::problem(const ProblemKey& key) {
  const Instance* found = instance(key);
  if (found == nullptr) return nullptr;
  if (key.input == 0) {
    require_room(found->data.specs, found->problem->reference_bytes(), key.device,
                 current_->host_bytes);
  }
  return &found->data;
}

Verdict Judge::verdict(const ProblemKey& key, const HostBuffers& results) {
  const Instance& found = *instance(key);
  return within_limits(found.problem->check(found.beside_inputs(results)), settings_.limit);
}

Artifacts Judge::write_artifacts(const ProblemKey& key, const HostBuffers& results,
                                 const std::string& stem) {
  const Instance& found = *instance(key);
  return found.problem->write_artifacts(stem, found.beside_inputs(results));
}

void Judge::remember(const ProblemKey& key, std::uint64_t digest, Verdict verdict) {
  const std::uint64_t inputs = instance(key)->digest;
  if (current_->passed.size() < most_remembered_outputs) {
    current_->passed[{inputs, digest}] = std::move(verdict);
  }
}

std::optional<Verdict> Judge::recall(const ProblemKey& key, std::uint64_t digest) {
  const std::uint64_t inputs = instance(key)->digest;
  const auto found = current_->passed.find({inputs, digest});
  return found != current_->passed.end() ? std::optional(found->second) : std::nullopt;
}

std::vector<std::string> Judge::open_cards() const {
  std::vector<std::string> cards;
  for (const Backend& backend : catalog_->registry.backends) {
    if (backend.open_cards) std::ranges::move(backend.open_cards(), std::back_inserter(cards));
  }
  return cards;
}

}  // namespace gpugauge
