#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "gpugauge/params.hpp"

/// What an implementation of `copy` needs to know. The operations have Thrust's meaning.
namespace gpugauge::copy {

/// n elements each. `swap_ranges` writes both.
inline constexpr std::size_t values_buffer = 0;
inline constexpr std::size_t output_buffer = 1;
/// Gathers and scatters only: a permutation of 0 … n − 1, as `uint32_t`.
inline constexpr std::size_t map_buffer = 2;
/// The `_if` forms only: n `uint32_t`.
inline constexpr std::size_t stencil_buffer = 3;

enum class Op {
  gather,
  gather_if,
  scatter,
  scatter_if,
  copy,
  copy_n,
  swap_ranges,
  uninitialized_copy,
  uninitialized_copy_n,
};

/// In the order of `Op`.
inline constexpr std::array<std::string_view, 9> op_names = {"gather",
                                                             "gather_if",
                                                             "scatter",
                                                             "scatter_if",
                                                             "copy",
                                                             "copy_n",
                                                             "swap_ranges",
                                                             "uninitialized_copy",
                                                             "uninitialized_copy_n"};

inline Op op_of(const Params& params) {
  return static_cast<Op>(std::find(op_names.begin(), op_names.end(), params.text("op")) -
                         op_names.begin());
}

constexpr bool is_gather(Op op) { return op == Op::gather || op == Op::gather_if; }
constexpr bool is_scatter(Op op) { return op == Op::scatter || op == Op::scatter_if; }
constexpr bool has_map(Op op) { return is_gather(op) || is_scatter(op); }
constexpr bool has_stencil(Op op) { return op == Op::gather_if || op == Op::scatter_if; }
constexpr bool is_counted(Op op) { return op == Op::copy_n || op == Op::uninitialized_copy_n; }

/// Which stencil values select their element. The forms without a stencil have `always`.
enum class Predicate : std::uint32_t { always, nonzero, even };

constexpr bool selects(Predicate predicate, std::uint32_t stencil) {
  return predicate == Predicate::nonzero ? stencil != 0
                                         : predicate == Predicate::always || stencil % 2 == 0;
}

/// What the `uninitialized_` forms construct: an element with no default constructor.
template <class T>
struct Boxed {
  constexpr explicit Boxed(T contents) : value(contents) {}
  T value;
};

struct Task {
  Op op = Op::copy;
  std::size_t n = 0;
  bool is_u64 = false;
  Predicate predicate = Predicate::always;

  [[nodiscard]] std::size_t element_bytes() const { return is_u64 ? 8 : 4; }
  /// How many elements the operation visits.
  [[nodiscard]] std::size_t count() const { return is_counted(op) ? (n + 1) / 2 : n; }
};

inline Task task_of(const Params& params) {
  Task task{.op = op_of(params), .n = params.count("n"), .is_u64 = params.text("type") == "u64"};
  if (has_stencil(task.op)) {
    task.predicate = params.text("predicate") == "even" ? Predicate::even : Predicate::nonzero;
  }
  return task;
}

}  // namespace gpugauge::copy
