#include <fmt/core.h>

#include <cstring>

#include "benchfile/offer.hpp"
#include "gpugauge/check_close.hpp"
#include "judge/host_memory.hpp"

namespace gpugauge {
namespace {

BufferSpec spec_from(const JsonNode& array, Role role) {
  std::vector<std::size_t> shape;
  for (const JsonNode& extent : array.at("shape").items()) shape.push_back(extent.count());
  return array_spec(array.at("name").text(), role, type_named(array.at("type").text()), shape);
}

const std::byte* memory_at(const JsonNode& address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): NumPy gives addresses as integers
  return reinterpret_cast<const std::byte*>(address.count());
}

std::string integer_text(const ElementType& type, const std::byte* address) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, type.number_bytes);
  if (type.kind == NumberKind::unsigned_integer) return std::to_string(bits);
  const std::size_t unused_bits = 64 - 8 * type.number_bytes;
  return std::to_string(static_cast<std::int64_t>(bits << unused_bits) >> unused_bits);
}

Verdict check_integers(const BufferSpec& spec, ConstBytes found, const std::byte* expected) {
  const ElementType type = spec.type.value();
  const std::size_t size = type.size_bytes();
  Verdict verdict{.accuracy = {.metric = "mismatches"}};
  const std::optional<std::size_t> first = first_difference(found, {expected, found.size()});
  if (!first) return verdict;
  const std::size_t begin = *first / size * size;
  for (std::size_t at = begin; at < found.size(); at += size) {
    verdict.accuracy.error += std::memcmp(&found[at], expected + at, size) != 0 ? 1 : 0;
  }
  verdict.fault =
      fmt::format("{}: expected {}, found {} ({} of {} differ)", spec.element_name(begin / size),
                  integer_text(type, expected + begin), integer_text(type, &found[begin]),
                  verdict.accuracy.error, spec.elements());
  return verdict;
}

/// Python makes the inputs and both of the reference's answers, and this reads them in place.
class BenchProblem : public Problem {
 public:
  BenchProblem(const JsonNode& made, std::optional<double> limit, std::string place, bool constant)
      : arrays_(made.at("number").count()),
        place_(std::move(place)),
        is_constant_(constant),
        flops_(static_cast<std::uint64_t>(made.at("flops").number())) {
    ElementType coarsest = types::f64;
    double input_elements = 0;
    for (const JsonNode& input : made.at("inputs").items()) {
      const BufferSpec& spec = specs_.emplace_back(spec_from(input, Role::input));
      inputs_.emplace_back(memory_at(input.at("address")), spec.size_bytes);
      input_elements += static_cast<double>(spec.elements());
      if (spec.type.value().epsilon > coarsest.epsilon) coarsest = spec.type.value();
    }
    if (!limit) limit = made.find_number("limit");
    for (const JsonNode& output : made.at("outputs").items()) {
      const BufferSpec spec = spec_from(output, Role::output);
      Output& added = outputs_.emplace_back(
          Output{add_output(spec), memory_at(output.at("address")), memory_at(output.at("exact"))});
      if (!spec.type.value().is_float()) continue;
      added.limit = limit ? *limit
                          : default_limit(spec.type.value(), coarsest, reference_error(added),
                                          input_elements / static_cast<double>(spec.elements()));
    }
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override { return specs_; }

  void generate(std::span<Bytes> initial) override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) copy_bytes(inputs_[i], initial[i]);
    if (!is_constant_) refuse_idle_answers();
  }

  [[nodiscard]] Work work() const override {
    Work work{.flops = flops_};
    for (const BufferSpec& spec : specs_) {
      work.bytes += spec.size_bytes * (spec.role == Role::in_out ? 2 : 1);
    }
    return work;
  }

  /// Several outputs share one figure: each error is scaled as if it had the largest limit.
  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    double limit = 0;
    for (const Output& output : outputs_) limit = std::max(limit, output.limit);
    Verdict all{.accuracy = {.metric = "mismatches"}};
    if (limit > 0) all.accuracy = {"rel_l2", 0, limit, 0, max_limit_factor * limit};
    for (const Output& output : outputs_) {
      const Verdict own = check_output(output, results[output.buffer]);
      if (all.fault.empty()) all.fault = own.fault;
      if (limit == 0) all.accuracy.error += own.accuracy.error;
      if (output.limit == 0) continue;
      const double scale = limit / output.limit;
      all.accuracy.error = std::max(all.accuracy.error, scale * own.accuracy.error);
      all.accuracy.max_error =
          std::max(all.accuracy.max_error.value_or(0), scale * own.accuracy.max_error.value_or(0));
    }
    return all;
  }

  void require_able_to_fail(const Problem* problem) const override {
    if (problem == nullptr) return;
    const auto& other = dynamic_cast<const BenchProblem&>(*problem);
    const auto is_alike = [](const BufferSpec& a, const BufferSpec& b) {
      return a.size_bytes == b.size_bytes;
    };
    const auto is_equal = [](ConstBytes a, ConstBytes b) { return !first_difference(a, b); };
    if (is_constant_ || !std::ranges::equal(specs_, other.specs_, is_alike) ||
        std::ranges::equal(inputs_, other.inputs_, is_equal)) {
      return;
    }
    std::vector<ConstBytes> answer(specs_.size());
    for (const Output& output : other.outputs_) {
      answer[output.buffer] = {output.plain, specs_[output.buffer].size_bytes};
    }
    refuse_if_accepted(answer, "the answer to another input");
  }

 private:
  struct Output {
    std::size_t buffer;
    /// The reference's answers: in the output's type, and from widened inputs.
    const std::byte* plain;
    const std::byte* exact;
    double limit = 0;

    [[nodiscard]] auto truth() const {
      return
          [numbers = reinterpret_cast<const double*>(exact)](std::size_t i) { return numbers[i]; };
    }
  };

  std::size_t add_output(const BufferSpec& spec) {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      if (specs_[i].name != spec.name) continue;
      specs_[i].role = Role::in_out;
      return i;
    }
    specs_.push_back(spec);
    return specs_.size() - 1;
  }

  [[nodiscard]] double reference_error(const Output& output) const {
    const BufferSpec& spec = specs_[output.buffer];
    const Accuracy off =
        check_close(spec, {output.plain, spec.size_bytes}, output.truth(), 1).accuracy;
    return std::max(off.error, off.max_error.value_or(0) / max_limit_factor);
  }

  [[nodiscard]] Verdict check_output(const Output& output, ConstBytes found) const {
    const BufferSpec& spec = specs_[output.buffer];
    if (output.limit == 0) return check_integers(spec, found, output.exact);
    Verdict verdict = check_close(spec, found, output.truth(), output.limit);
    if (!verdict.fault.empty() && std::isfinite(verdict.accuracy.error)) {
      verdict.fault += ". To allow more, give the reference limit=, or use run --limit";
    }
    return verdict;
  }

  void refuse_idle_answers() const {
    std::vector<std::vector<std::byte>> zeros;
    std::vector<ConstBytes> answer(specs_.size());
    for (const Output& output : outputs_) {
      answer[output.buffer] = zeros.emplace_back(specs_[output.buffer].size_bytes);
    }
    refuse_if_accepted(answer, "an output of all zeros");
    if (specs_.size() == inputs_.size()) refuse_if_accepted(inputs_, "the input, left as it is,");
  }

  void refuse_if_accepted(std::span<const ConstBytes> answer, const char* described) const {
    if (!check(answer).fault.empty()) return;
    throw Refused(
        fmt::format("{}: this problem cannot fail: {} would pass. Change the inputs or the limit, "
                    "or say that it is meant, with constant=True",
                    place_, described));
  }

  python::Object arrays_;
  std::string place_;
  bool is_constant_;
  std::uint64_t flops_;
  /// The inputs, and then the outputs that are not in place.
  std::vector<BufferSpec> specs_;
  std::vector<ConstBytes> inputs_;
  std::vector<Output> outputs_;
};

}  // namespace

std::unique_ptr<Problem> make_bench_problem(std::uint64_t workload, const ProblemSpec& spec) {
  const python::Reply made = python::make_problem(workload, spec);
  return std::make_unique<BenchProblem>(made->root(), spec.limit, made->root().at("place").text(),
                                        made->root().at("constant").boolean());
}

}  // namespace gpugauge
