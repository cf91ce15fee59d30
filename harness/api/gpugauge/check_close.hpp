#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

#include "gpugauge/check.hpp"

namespace gpugauge {

/// One element may be this many times further off than the limit of the whole.
inline constexpr double max_limit_factor = 4;

/// How far a float array is from the right answer.
struct Distance {
  /// ‖found − expected‖ / ‖expected‖.
  double error = 0;
  /// The largest error of one number, over its own size plus the typical size in its row.
  double max_error = 0;
  /// Where that is, counting a complex element as two numbers.
  std::size_t worst = 0;
};

/// `found(i)` and `expected(i)` give the numbers in the order of the shape. A NaN or an infinity
/// is infinitely far off, unless it is the one that is expected.
template <class Found, class Expected>
Distance distance_between(const BufferSpec& spec, const Found& found, const Expected& expected) {
  const ElementType type = spec.type.value();
  const std::size_t count = spec.elements() * type.numbers;
  // A shorter row can be small by chance, and a longer one would leave cores idle.
  constexpr std::size_t shortest_row = 32;
  constexpr std::size_t longest_row = 65536;
  std::size_t row = spec.shape.empty() ? count : spec.shape.back() * type.numbers;
  if (row < shortest_row || row > longest_row) row = std::min(count, longest_row);
  const std::size_t rows = (count + row - 1) / row;

  std::vector<double> row_squares(rows);
  double squares = 0;
#ifdef _OPENMP
#pragma omp parallel for reduction(+ : squares) if (count > longest_row)
#endif
  for (std::size_t r = 0; r < rows; ++r) {
    double sum = 0;
    for (std::size_t i = r * row; i < std::min(count, (r + 1) * row); ++i) {
      const double value = expected(i);
      if (std::isfinite(value)) sum += value * value;
    }
    squares += row_squares[r] = sum;
  }

  // Rounding in loud rows may reach a silent one, so no row counts as quieter than this.
  const double least_typical = std::sqrt(squares / static_cast<double>(count)) / 1024;
  std::vector<Distance> by_row(rows);
#ifdef _OPENMP
#pragma omp parallel for if (count > longest_row)
#endif
  for (std::size_t r = 0; r < rows; ++r) {
    const std::size_t end = std::min(count, (r + 1) * row);
    const double typical =
        std::max(least_typical, std::sqrt(row_squares[r] / static_cast<double>(end - r * row)));
    Distance own;
    for (std::size_t i = r * row; i < end; ++i) {
      const double right = expected(i);
      const double value = found(i);
      if (value == right || (std::isnan(value) && std::isnan(right))) continue;
      // No type can do better than its least step.
      double off = std::max(std::abs(value - right) - type.least_step / 2, 0.0);
      double relative = off == 0 ? 0 : off / (std::abs(right) + typical);
      if (!std::isfinite(off)) relative = off = std::numeric_limits<double>::infinity();
      own.error += off * off;
      if (relative > own.max_error) own = {own.error, relative, i};
    }
    by_row[r] = own;
  }

  Distance all;
  for (const Distance& each : by_row) {
    all.error += each.error;
    if (each.max_error > all.max_error) all = {all.error, each.max_error, each.worst};
  }
  if (all.error != 0) all.error = std::sqrt(all.error / squares);
  return all;
}

/// Where the `i`th number of a typed buffer lies.
inline const std::byte* number_at(const BufferSpec& spec, ConstBytes bytes, std::size_t i) {
  const ElementType& type = spec.type.value();
  if (spec.strides.empty()) return &bytes[i * type.number_bytes];
  return &bytes[spec.offset_bytes(i / type.numbers) + i % type.numbers * type.number_bytes];
}

/// The check for floats of any type: the relative L2 error must be within `limit`, and each
/// element within `max_limit_factor` times that. `expected(i)` gives the right numbers, as doubles,
/// in the order of the shape. It uses all cores in a module that is built with OpenMP.
template <class Expected>
Verdict check_close(const BufferSpec& spec, ConstBytes found, const Expected& expected,
                    double limit) {
  const ElementType type = spec.type.value();
  const auto value = [&](std::size_t i) { return float_at(type, number_at(spec, found, i)); };
  const Distance off = distance_between(spec, value, expected);
  const double max_limit = max_limit_factor * limit;
  Verdict verdict{.accuracy = {"rel_l2", off.error, limit, off.max_error, max_limit}};
  if (off.error <= limit && off.max_error <= max_limit) return verdict;

  const auto text = [](double number, int digits) {
    std::array<char, 32> letters{};
    std::snprintf(letters.data(), letters.size(), "%.*g", digits, number);
    return std::isnan(number) ? std::string("NaN") : std::string(letters.data());
  };
  const int digits = type.number_bytes == sizeof(double) ? 17 : 9;
  std::uint16_t low_bits = 0;
  std::memcpy(&low_bits, number_at(spec, found, off.worst), sizeof(low_bits));
  const bool is_unwritten = std::isnan(value(off.worst)) && is_poison(low_bits);
  verdict.fault = spec.element_name(off.worst / type.numbers);
  if (type.numbers == 2) verdict.fault += off.worst % 2 == 0 ? ".real" : ".imag";
  verdict.fault += ": expected " + text(expected(off.worst), digits) + ", found " +
                   (is_unwritten ? "it unwritten" : text(value(off.worst), digits));
  if (!std::isfinite(value(off.worst))) return verdict;
  verdict.fault += off.error > limit
                       ? "; relative L2 error " + text(off.error, 3) + ", limit " + text(limit, 3)
                       : "; its error is " + text(off.max_error, 3) +
                             ", and the limit for one element " + text(max_limit, 3);
  return verdict;
}

}  // namespace gpugauge
