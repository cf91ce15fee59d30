#include <fmt/format.h>

#include "benchfile/offer.hpp"
#include "benchfile/targets.hpp"

namespace gpugauge {
namespace {

BufferSpec spec_from(const JsonNode& array, Role role) {
  return {.name = array.at("name").text(),
          .role = role,
          .size_bytes = array.at("size_bytes").count(),
          .type = type_named(array.at("type").text()),
          .shape = array.counts_of("shape"),
          .strides = array.counts_of("strides"),
          .reference_strides = array.counts_of("reference_strides")};
}

/// The figures of all outputs in one: the largest errors of the floats, or else the mismatches.
Accuracy accuracy_of(const std::vector<OutputVerdict>& verdicts,
                     const std::vector<bool>& is_float) {
  const bool has_floats = std::ranges::count(is_float, true) != 0;
  Accuracy all{.metric = has_floats ? "rel_l2" : "mismatches"};
  double worst_share = -1;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const OutputVerdict& verdict = verdicts[i];
    const double error = verdict.accuracy.error;
    all.outputs.push_back(verdict.accuracy);
    if (!has_floats) all.error += error;
    if (!is_float[i]) continue;
    all.error = std::max(all.error, error);
    // Its elements' own limits decide, and where the largest use theirs, the L2 error is larger.
    all.limit = std::max({all.limit, verdict.l2_limit, verdict.fault.empty() ? error : 0});
    if (const double share = verdict.max_error == 0 ? 0 : verdict.max_error / verdict.max_limit;
        share > worst_share) {
      worst_share = share;
      all.max_error = verdict.max_error;
      all.max_limit = verdict.max_limit;
    }
  }
  return all;
}

/// Python makes the inputs and works out each output's target, and this holds outputs to them.
class BenchProblem : public Problem {
 public:
  BenchProblem(const JsonNode& made, std::optional<double> limit)
      : problem_(made.at("number").count()),
        limit_(limit),
        flops_(static_cast<std::uint64_t>(made.at("flops").number())),
        bytes_(made.find_number("bytes")),
        answer_bytes_(made.at("answer_bytes").count()) {
    for (const JsonNode& input : made.at("inputs").items()) {
      const BufferSpec& spec = specs_.emplace_back(spec_from(input, Role::input));
      has_float_inputs_ = has_float_inputs_ || spec.type.value().is_float();
    }
    for (const JsonNode& output : made.at("outputs").items()) {
      const BufferSpec spec = spec_from(output, Role::output);
      outputs_.push_back({add_output(spec),
                          {.name = spec.name,
                           .is_limit_stated = limit || output.at("is_limit_stated").boolean(),
                           .atol = output.at("atol").number(),
                           .check = output.at("check").text()}});
    }
    if (!made.at("is_unaligned").boolean()) return;
    for (BufferSpec& spec : specs_) spec.misalignment_bytes = spec.type.value().size_bytes();
  }

  [[nodiscard]] std::vector<BufferSpec> buffers() const override { return specs_; }
  [[nodiscard]] std::uint64_t reference_bytes() const override { return answer_bytes_; }

  void generate(std::span<Bytes> initial) override {
    inputs_ = addresses_of(std::vector<ConstBytes>(initial.begin(), initial.end()));
    python::place_inputs(problem_.number(), inputs_);
  }

  [[nodiscard]] Work work() const override {
    if (bytes_) return {static_cast<std::uint64_t>(*bytes_), flops_};
    // A lookup reads a part of its table, and an update changes a part of its array.
    Work work{.flops = flops_};
    std::uint64_t written_bytes = 0;
    for (const BufferSpec& spec : specs_) {
      const std::uint64_t size_bytes =
          std::min(spec.size_bytes, spec.elements() * spec.type.value().size_bytes());
      work.bytes += size_bytes * (spec.role == Role::in_out ? 2 : 1);
      if (spec.role == Role::output) written_bytes += size_bytes;
    }
    work.certain_bytes = written_bytes;
    return work;
  }

  [[nodiscard]] Verdict check(std::span<const ConstBytes> results) const override {
    const python::Reply own = python::own_faults(problem_.number(), addresses_of(results), inputs_);
    std::vector<OutputVerdict> verdicts;
    std::vector<bool> is_float;
    Verdict all;
    for (const Output& output : outputs_) {
      const BufferSpec& spec = specs_[output.buffer];
      OutputVerdict verdict = check_output(output, results[output.buffer], false);
      if (verdict.is_near_miss && all.fault.empty()) {
        verdict = check_output(output, results[output.buffer], true);
      }
      if (const auto fault = own->root().at("faults").find(spec.name)) {
        verdict.fault = spec.name + ": " + fault->text();
        verdict.accuracy.limit_used = std::numeric_limits<double>::infinity();
      }
      if (!verdict.fault.empty()) all.fault += (all.fault.empty() ? "" : "\n") + verdict.fault;
      verdicts.push_back(std::move(verdict));
      is_float.push_back(spec.type.value().is_float() && output.stated.check.empty());
    }
    all.accuracy = accuracy_of(verdicts, is_float);
    if (!all.fault.empty()) all.fault += strides_text();
    return all;
  }

  void require_able_to_fail(const Problem* other) const override {
    const auto* same_kind = dynamic_cast<const BenchProblem*>(other);
    python::require_able_to_fail(problem_.number(),
                                 same_kind != nullptr ? same_kind->problem_.number() : 0, limit_);
  }

 private:
  struct Output {
    std::size_t buffer;
    OutputAccuracy stated;
  };

  std::size_t add_output(const BufferSpec& spec) {
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      if (specs_[i].name != spec.name) continue;
      specs_[i].role = Role::in_out;
      return i;
    }
    specs_.push_back(spec);
    return specs_.size() - 1;
  }

  [[nodiscard]] Json addresses_of(std::span<const ConstBytes> buffers) const {
    Json addresses = Json::object();
    for (std::size_t i = 0; i < specs_.size(); ++i) {
      addresses[specs_[i].name] = reinterpret_cast<std::uintptr_t>(buffers[i].data());
    }
    return addresses;
  }

  [[nodiscard]] OutputVerdict check_output(const Output& output, ConstBytes found,
                                           bool is_second_look) const {
    if (!output.stated.check.empty()) return {output.stated};
    const BufferSpec& spec = specs_[output.buffer];
    const python::Reply reply = python::targets(problem_.number(), limit_, is_second_look);
    const JsonNode target = reply->root().at("targets").at(spec.name);
    return spec.type.value().is_float()
               ? check_floats(spec, found, target, output.stated)
               : check_integers(spec, found, target, output.stated, has_float_inputs_);
  }

  [[nodiscard]] std::string strides_text() const {
    std::string text;
    for (const BufferSpec& spec : specs_) {
      if (spec.strides.empty()) continue;
      text += fmt::format(
          "\n{} has the strides ({}), in elements. For a dense array, use np.ascontiguousarray or "
          ".contiguous() in the workload",
          spec.name, fmt::join(spec.strides, ", "));
    }
    return text;
  }

  python::Object problem_;
  std::optional<double> limit_;
  std::uint64_t flops_;
  std::optional<double> bytes_;
  std::uint64_t answer_bytes_;
  bool has_float_inputs_ = false;
  /// The inputs, and then the outputs that are not in place.
  std::vector<BufferSpec> specs_;
  std::vector<Output> outputs_;
  Json inputs_;
};

}  // namespace

std::unique_ptr<Problem> make_bench_problem(std::uint64_t workload, const ProblemSpec& spec) {
  return std::make_unique<BenchProblem>(python::make_problem(workload, spec)->root(), spec.limit);
}

}  // namespace gpugauge
