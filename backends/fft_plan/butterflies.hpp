#pragma once

#include <cstddef>
#include <string>

namespace gpugauge::fft {

/// Straight-line statements that replace `v[0]` to `v[radix - 1]` by their forward transform.
///
/// They are C, but for a type `Complex` with `+`, `-` and `* Real`, and two functions:
/// `times_i(a)`, and `multiply_add(a, factor, b)`, which is a·factor + b for a real factor.
std::string butterfly_source(std::size_t radix, bool is_f64);

/// Statements that multiply each `v[j]` by exp(-πi·j / radix), which shifts its bins by a half.
std::string half_bin_shift_source(std::size_t radix, bool is_f64);

/// About how many instructions that takes for each point.
double butterfly_cost(std::size_t radix);

}  // namespace gpugauge::fft
