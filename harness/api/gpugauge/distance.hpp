#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string>
#include <vector>

#include "gpugauge/check.hpp"

/// How far a float array is from the right answer. `i` counts its numbers in the order of the
/// shape, and a complex element is two of them.
namespace gpugauge {

/// What one number is held to.
struct Target {
  double value = 0;
  /// Its error is measured against this.
  double scale = 0;
  /// So much of its error does not count.
  double excused = 0;
};

struct Distance {
  /// Sums of squares: of the errors, the right values, the scales, and each error over its scale.
  double errors = 0;
  double values = 0;
  double scales = 0;
  double scaled_errors = 0;
  /// The largest error over its scale, and where that is.
  double max_error = 0;
  std::size_t worst = 0;

  /// ‖found − expected‖ / ‖expected‖.
  [[nodiscard]] double l2_error() const { return errors == 0 ? 0 : std::sqrt(errors / values); }

  void add(const Distance& other) {
    errors += other.errors;
    values += other.values;
    scales += other.scales;
    scaled_errors += other.scaled_errors;
    if (other.max_error > max_error) worst = other.worst;
    max_error = std::max(max_error, other.max_error);
  }
};

inline std::size_t numbers_in(const BufferSpec& spec) {
  return spec.elements() * spec.type.value().numbers;
}

/// Where the `i`th number of a typed buffer lies.
inline const std::byte* number_at(const BufferSpec& spec, ConstBytes bytes, std::size_t i) {
  const ElementType& type = spec.type.value();
  if (spec.strides.empty()) return &bytes[i * type.number_bytes];
  return &bytes[spec.offset_bytes(i / type.numbers) + i % type.numbers * type.number_bytes];
}

/// Calls `visit(total, i)` for each number, on all cores in a module that is built with OpenMP.
/// The pieces are joined in order by `Total::add`, so the count of cores changes nothing.
template <class Total, class Visit>
Total total_over(std::size_t count, const Visit& visit) {
  constexpr std::size_t piece_numbers = 65536;
  std::vector<Total> pieces((count + piece_numbers - 1) / piece_numbers);
#ifdef _OPENMP
#pragma omp parallel for if (pieces.size() > 1)
#endif
  for (std::size_t piece = 0; piece < pieces.size(); ++piece) {
    Total total;
    const std::size_t end = std::min(count, (piece + 1) * piece_numbers);
    for (std::size_t i = piece * piece_numbers; i < end; ++i) visit(total, i);
    pieces[piece] = total;
  }
  Total all;
  for (const Total& piece : pieces) all.add(piece);
  return all;
}

/// `target(i, found)` gives a number's Target. A NaN or an infinity is infinitely far off, unless
/// it is the one that is expected.
template <class TargetOf>
Distance distance_between(const BufferSpec& spec, ConstBytes found, const TargetOf& target) {
  const ElementType type = spec.type.value();
  return total_over<Distance>(numbers_in(spec), [&](Distance& all, std::size_t i) {
    const double value = float_at(type, number_at(spec, found, i));
    const Target right = target(i, value);
    if (std::isfinite(right.value)) {
      all.values += right.value * right.value;
      all.scales += right.scale * right.scale;
    }
    if (value == right.value || (std::isnan(value) && std::isnan(right.value))) return;
    // No type can do better than its least step.
    double off = std::max(std::abs(value - right.value) - type.least_step / 2, 0.0);
    double scaled = off <= right.excused ? 0 : (off - right.excused) / right.scale;
    if (!std::isfinite(off)) scaled = off = std::numeric_limits<double>::infinity();
    all.errors += off * off;
    all.scaled_errors += scaled * scaled;
    if (scaled <= all.max_error) return;
    all.max_error = scaled;
    all.worst = i;
  });
}

inline std::string number_text(double number, int digits = 3) {
  std::array<char, 32> letters{};
  std::snprintf(letters.data(), letters.size(), "%.*g", digits, number);
  return std::isnan(number) ? "NaN" : letters.data();
}

/// "y[3, 17]: expected 1, found 1.25"
inline std::string describe_number(const BufferSpec& spec, ConstBytes found, std::size_t i,
                                   double expected) {
  const ElementType type = spec.type.value();
  const int digits = type.number_bytes == sizeof(double) ? 17 : 9;
  const double value = float_at(type, number_at(spec, found, i));
  std::uint16_t low_bits = 0;
  std::memcpy(&low_bits, number_at(spec, found, i), std::min<std::size_t>(2, type.number_bytes));
  std::string text = spec.element_name(i / type.numbers);
  if (type.numbers == 2) text += i % 2 == 0 ? ".real" : ".imag";
  return text + ": expected " + number_text(expected, digits) + ", found " +
         (std::isnan(value) && is_poison(low_bits) ? "it unwritten" : number_text(value, digits));
}

/// Fills in the output's sample of the right answer. `right(i)` gives a number, and how far
/// rounding may move it. Stored baselines depend on these positions.
template <class Right>
void take_sample(OutputAccuracy& output, std::size_t count, const Right& right) {
  constexpr std::size_t most = 16;
  constexpr std::size_t scattering_step = 2654435761;
  for (std::size_t taken = 0; taken < std::min(count, most); ++taken) {
    const std::size_t i = taken == 1 ? count - 1 : taken * scattering_step % count;
    const auto [value, noise] = right(i);
    output.sample.push_back(value);
    output.sample_noise.push_back(noise);
  }
}

}  // namespace gpugauge
