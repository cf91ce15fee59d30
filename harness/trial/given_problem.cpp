#include "trial/given_problem.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "gpugauge/check.hpp"
#include "gpugauge/check_close.hpp"

namespace gpugauge {
namespace {

BufferSpec spec_of(const Trial::Array& array, const std::string& type, Role role) {
  if (array.type.empty()) return {array.name, role, array.bytes.size()};
  return array_spec(array.name, role, type_named(type),
                    {array.bytes.size() / type_named(array.type).size_bytes()});
}

Verdict check_bytes(const BufferSpec& spec, ConstBytes found, ConstBytes expected) {
  const std::size_t size_bytes = spec.type.value_or(types::u8).size_bytes();
  Verdict verdict{.accuracy = {.metric = "mismatches"}};
  for (std::size_t at = 0; at < found.size(); at += size_bytes) {
    if (std::memcmp(&found[at], &expected[at], size_bytes) == 0 || ++verdict.accuracy.error > 1) {
      continue;
    }
    const auto text = [&](ConstBytes bytes) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &bytes[at], size_bytes);
      const std::size_t unused = 64 - 8 * size_bytes;
      const bool is_signed = spec.type && spec.type->kind == NumberKind::signed_integer;
      return is_signed ? std::to_string(static_cast<std::int64_t>(bits << unused) >> unused)
                       : std::to_string(bits);
    };
    verdict.fault = fmt::format("{}[{}]: expected {}, found {}", spec.name, at / size_bytes,
                                text(expected), text(found));
  }
  return verdict;
}

class GivenProblem : public Problem {
 public:
  GivenProblem(const std::vector<Trial::Array>& inputs, const std::vector<Trial::Array>& outputs)
      : inputs_(inputs), outputs_(outputs) {
    if (outputs.empty()) throw BadInput("the trial has nothing to check: call expect()");
    for (const Trial::Array& input : inputs) {
      specs_.push_back(spec_of(input, input.type, Role::input));
    }
    for (const Trial::Array& output : outputs) add_output(output);
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override { return specs_; }

  void generate(std::span<Bytes> initial) override {
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      std::ranges::copy(inputs_[i].bytes, initial[i].begin());
    }
  }

  [[nodiscard]] Work work() const override {
    Work work{.certain_bytes = 0};
    for (const BufferSpec& spec : specs_) {
      work.bytes += spec.size_bytes * (spec.role == Role::in_out ? 2 : 1);
    }
    return work;
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    Verdict worst;
    for (std::size_t i = 0; i < outputs_.size() && worst.fault.empty(); ++i) {
      Verdict verdict = check_output(i, results[positions_[i]]);
      if (i == 0 || !verdict.fault.empty() || verdict.accuracy.error > worst.accuracy.error) {
        worst = std::move(verdict);
      }
    }
    return worst;
  }

  void require_able_to_fail(const Problem* /*other*/) const override {
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      const bool is_in_place = positions_[i] < inputs_.size();
      const std::vector<std::byte> idle =
          is_in_place ? inputs_[positions_[i]].bytes
                      : std::vector<std::byte>(specs_[positions_[i]].size_bytes);
      if (idle.empty() || !check_output(i, idle).fault.empty()) continue;
      throw Refused(fmt::format("this problem cannot fail: for {}, {} would pass", outputs_[i].name,
                                is_in_place ? "the input, left as it is," : "all zeros"));
    }
  }

 private:
  void add_output(const Trial::Array& output) {
    if (output.written_type != output.type &&
        (output.type.empty() || output.written_type.empty() ||
         !type_named(output.type).is_float() || !type_named(output.written_type).is_float() ||
         type_named(output.type).numbers != type_named(output.written_type).numbers)) {
      throw BadInput(output.name + ": only floats can be expected in another type than is written");
    }
    const BufferSpec spec = spec_of(output, output.written_type, Role::output);
    const auto input = std::ranges::find(specs_, spec.name, &BufferSpec::name);
    positions_.push_back(input - specs_.begin());
    if (input == specs_.end()) return specs_.push_back(spec);
    if (input->size_bytes != spec.size_bytes || input->type != spec.type) {
      throw BadInput(spec.name + " is in place, but changes its type or its size");
    }
    input->role = Role::in_out;
  }

  /// An honest kernel may sum in sequence, and so may the code that gave the answer.
  [[nodiscard]] double usual_limit(const BufferSpec& output) const {
    const ElementType type = output.type.value();
    if (type.number_bytes != sizeof(float)) {
      return type.epsilon * (type.number_bytes > sizeof(float) ? 4096 : 1);
    }
    double numbers = 0;
    for (const Trial::Array& input : inputs_) {
      numbers += static_cast<double>(input.bytes.size()) / sizeof(float);
    }
    const double terms =
        std::max(numbers / static_cast<double>(output.elements() + 1), std::sqrt(numbers));
    return std::min(type.epsilon * std::max(16.0, std::sqrt(terms) / 2), 1e-4);
  }

  [[nodiscard]] Verdict check_output(std::size_t i, ConstBytes found) const {
    const Trial::Array& right = outputs_[i];
    const BufferSpec& spec = specs_[positions_[i]];
    if (!spec.type || !spec.type->is_float()) return check_bytes(spec, found, right.bytes);
    const ElementType type = type_named(right.type);
    const auto expected = [&](std::size_t at) {
      return float_at(type, &right.bytes[at * type.number_bytes]);
    };
    return check_close(spec, found, expected, right.limit.value_or(usual_limit(spec)));
  }

  const std::vector<Trial::Array>& inputs_;
  const std::vector<Trial::Array>& outputs_;
  /// The inputs, and then the outputs that are not in place.
  std::vector<BufferSpec> specs_;
  std::vector<std::size_t> positions_;
};

}  // namespace

std::unique_ptr<Problem> given_problem(const std::vector<Trial::Array>& inputs,
                                       const std::vector<Trial::Array>& outputs) {
  return std::make_unique<GivenProblem>(inputs, outputs);
}

}  // namespace gpugauge
