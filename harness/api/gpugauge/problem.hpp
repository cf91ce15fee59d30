#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "gpugauge/element.hpp"
#include "gpugauge/errors.hpp"
#include "gpugauge/params.hpp"

namespace gpugauge {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// Host buffers are page-aligned, so they can be viewed as any trivial type.
template <class T, class Byte>
auto view_as(std::span<Byte> bytes) {
  using Element = std::conditional_t<std::is_const_v<Byte>, const T, T>;
  return std::span<Element>(reinterpret_cast<Element*>(bytes.data()), bytes.size() / sizeof(T));
}

/// count × element_bytes, or BadInput where no machine could address that much.
inline std::size_t checked_size(std::size_t count, std::size_t element_bytes) {
  // Leaves room to add a problem's sizes up without further checks.
  constexpr std::size_t largest_bytes = std::size_t{1} << 56U;
  if (element_bytes != 0 && count > largest_bytes / element_bytes) {
    throw BadInput("the size overflows: " + std::to_string(count) + " × " +
                   std::to_string(element_bytes) + " is more than 2^56");
  }
  return count * element_bytes;
}

enum class Role {
  input,     ///< must be unchanged after the work
  consumed,  ///< an input that the work may overwrite; restored before each call
  output,    ///< poisoned before each checked call
  in_out,    ///< restored before each call, and checked afterwards
};

/// With a type and a shape, the harness can find unwritten elements, name one by its index, and
/// hand the buffer to Python. `array_spec` makes a dense one.
struct BufferSpec {
  std::string name;
  Role role = Role::input;
  std::size_t size_bytes = 0;
  std::optional<ElementType> type{};
  /// Slowest axis first. With a type and no shape, the buffer is a row of that type.
  std::vector<std::size_t> shape{};
  /// In elements. Empty means dense, with the last axis fastest.
  std::vector<std::size_t> strides{};
  /// For an output that is computed in place: the position of the `consumed` input, of the same
  /// size, whose memory it shares.
  std::optional<std::size_t> aliases{};
  /// For an output: the strides of the reference's own answer, where those are not the buffer's.
  /// A function that returns an array may lay it out in either way.
  std::vector<std::size_t> reference_strides{};
  /// How far past an aligned address it starts, as a slice of a larger array may.
  std::size_t misalignment_bytes = 0;

  [[nodiscard]] std::size_t elements() const {
    std::size_t count = shape.empty() ? size_bytes / type.value().size_bytes() : 1;
    for (const std::size_t extent : shape) count *= extent;
    return count;
  }

  /// Where an element lies. `position` counts through the shape, with the last axis fastest.
  [[nodiscard]] std::size_t offset_bytes(std::size_t position) const {
    std::size_t offset = strides.empty() ? position : 0;
    for (std::size_t axis = strides.size(); axis-- > 0; position /= shape[axis]) {
      offset += position % shape[axis] * strides[axis];
    }
    return offset * type.value().size_bytes();
  }

  /// "y[3, 17]"
  [[nodiscard]] std::string element_name(std::size_t position) const {
    std::string index;
    for (std::size_t axis = shape.size(); axis-- > 1; position /= shape[axis]) {
      index.insert(0, ", " + std::to_string(position % shape[axis]));
    }
    return name + "[" + std::to_string(position) + index + "]";
  }
};

inline BufferSpec array_spec(std::string name, Role role, const ElementType& type,
                             std::vector<std::size_t> shape) {
  std::size_t size_bytes = type.size_bytes();
  for (const std::size_t extent : shape) size_bytes = checked_size(extent, size_bytes);
  return {std::move(name), role, size_bytes, type, std::move(shape)};
}

/// The least that the problem needs, whatever the algorithm.
struct Work {
  std::uint64_t bytes = 0;
  std::uint64_t flops = 0;
  /// Whose ceiling the flops are held to: "f16", "f32" or "f64". If it is left empty, the harness
  /// takes the narrowest float among the buffers.
  std::string type{};
  /// Set if `bytes` counts arrays of which only a part may be needed: what must move all the same.
  std::optional<std::uint64_t> certain_bytes{};
};

/// How near one output came to the right answer, and what it was held to.
struct OutputAccuracy {
  std::string name{};
  double error = 0;
  /// The share of its limit that it took. Over 1 is wrong.
  double limit_used = 0;
  /// The error that its elements may have on average; 0 where they must be exact.
  double limit = 0;
  /// What the workload says of it, in place of the default: a limit, an absolute error that always
  /// passes, and a hash of its own check.
  bool is_limit_stated = false;
  double atol = 0;
  std::string check{};
  /// Why the limit is not the usual one for its type.
  std::string note{};
  /// A few of the right answer's numbers, and how far rounding may move each. They tell one
  /// problem from another of the same name.
  std::vector<double> sample{};
  std::vector<double> sample_noise{};
};

struct Accuracy {
  std::string metric{};
  double error = 0;
  double limit = 0;
  std::optional<double> max_error{};
  std::optional<double> max_limit{};
  std::vector<OutputAccuracy> outputs{};
};

/// A reason to doubt a case that passed.
struct Warning {
  std::string kind{};
  std::string message{};
  bool operator==(const Warning&) const = default;
};

/// The harness fails an error that is over its limit, or NaN, even if `fault` is empty.
struct Verdict {
  Accuracy accuracy{};
  /// Empty when the output is right; else the first bad index, with what was expected and found.
  std::string fault{};
  std::vector<Warning> warnings{};
};

/// Files by what they hold: "input", "output".
using Artifacts = std::map<std::string, std::string>;

/// One set of parameters made concrete. Every list of buffers is in the order of `buffers()`.
/// The constructor only validates (it throws BadInput); data is made in `generate`. It lives in the
/// judge's process, where no implementation runs.
class Problem {
 public:
  virtual ~Problem() = default;

  [[nodiscard]] virtual std::vector<BufferSpec> buffers() const = 0;

  /// The host memory that `generate` allocates beyond the buffers, at its peak.
  [[nodiscard]] virtual std::uint64_t reference_bytes() const { return 0; }

  /// Fills every buffer but the outputs, whose spans are empty, and works out the right answer.
  /// It may shorten a span whose size in `buffers()` was only an upper bound.
  virtual void generate(std::span<Bytes> initial) = 0;

  /// Called after `generate`.
  [[nodiscard]] virtual Work work() const = 0;

  /// `results` has the outputs and in-outs as the work left them, and the inputs as generated.
  [[nodiscard]] virtual Verdict check(std::span<const ConstBytes> results) const = 0;

  /// Writes files whose names begin with `stem`.
  [[nodiscard]] virtual Artifacts write_artifacts(const std::string& /*stem*/,
                                                  std::span<const ConstBytes> /*results*/) const {
    return {};
  }

  /// May throw Refused if a wrong answer would pass. `other` is the same problem on another input,
  /// or null if there is none.
  virtual void require_able_to_fail(const Problem* /*other*/) const {}
};

struct ProblemSpec {
  /// For a user's file this also has `input`, the digest of its data.
  Params params{};
  std::uint64_t seed = 1;
  /// The user's file, or empty.
  std::filesystem::path input{};
  /// `run --limit`, in place of an inexact check's own limit.
  std::optional<double> limit{};
  /// The run's own seed, which `seed` is not for a second input. Take from it whatever decides a
  /// buffer's size, so that both inputs fit the same buffers.
  std::uint64_t sizes_seed = 1;
  /// The case's device and its card's UUID, for a workload whose reference runs there.
  std::string device{};
  std::string card{};
};

/// What a user's file says about the problem.
struct InputDescription {
  /// A short hash of the data, the same however the file was saved.
  std::string digest{};
  /// Parameters that follow from the file.
  Params fixed{};
  /// Parameters whose default the file changes.
  Params defaults{};
};

struct Workload {
  std::string name{};
  std::string summary{};
  std::vector<Parameter> parameters{};
  std::function<std::unique_ptr<Problem>(const ProblemSpec&)> make_problem{};
  /// Set by workloads that take `--input`. Reads the whole file, and throws BadInput if it is
  /// unfit.
  std::function<InputDescription(const std::filesystem::path&)> inspect_input{};
  /// Set if `buffers()` is costly, so that only the judge may call it.
  bool is_costly_to_describe = false;
  /// Set if the reference runs on the case's device, so that each device gets a problem of its own.
  bool has_reference_on_device = false;
  /// Values of the parameters, by title, that run in place of the defaults.
  std::vector<std::pair<std::string, Params>> problems{};
};

}  // namespace gpugauge
