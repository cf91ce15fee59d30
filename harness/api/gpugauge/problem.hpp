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
#include <vector>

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

struct BufferSpec {
  std::string name;
  Role role = Role::input;
  std::size_t size_bytes = 0;
};

/// The least that the problem needs, whatever the algorithm.
struct Work {
  std::uint64_t bytes = 0;
  std::uint64_t flops = 0;
};

struct Accuracy {
  std::string metric{};
  double error = 0;
  double limit = 0;
  std::optional<double> max_error{};
  std::optional<double> max_limit{};
};

struct Verdict {
  Accuracy accuracy{};
  /// Empty when the output is right; else the first bad index, with what was expected and found.
  std::string fault{};
};

/// Files by what they hold: "input", "output".
using Artifacts = std::map<std::string, std::string>;

/// One set of parameters made concrete. Every list of buffers is in the order of `buffers()`.
/// The constructor only validates (it throws BadInput); data is made in `generate`.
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
};

struct ProblemSpec {
  /// For a user's file this also has `input`, the digest of its data.
  Params params{};
  std::uint64_t seed = 1;
  /// The user's file, or empty.
  std::filesystem::path input{};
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
};

}  // namespace gpugauge
