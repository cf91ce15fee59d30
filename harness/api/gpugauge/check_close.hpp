#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "gpugauge/distance.hpp"

namespace gpugauge {

/// One element may be this many times further off than the limit of the whole.
inline constexpr double max_limit_factor = 4;

namespace detail {

/// The magnitude from which numbers are a mask's constant, such as −1e9, and no results. Those are
/// the largest ones, if they dwarf the rest and are too alike, or too round, to have been computed.
template <class Expected>
double least_sentinel(std::size_t count, const Expected& expected) {
  struct Peak {
    double size = 0;
    void add(const Peak& other) { size = std::max(size, other.size); }
  };
  struct Split {
    double near = 0, equal = 0, others = 0, squares = 0;
    void add(const Split& it) {
      *this = {near + it.near, equal + it.equal, others + it.others, squares + it.squares};
    }
  };
  const auto size_of = [&](std::size_t i) -> double { return std::abs(expected(i)); };
  for (double least = std::numeric_limits<double>::infinity();;) {
    const double peak = total_over<Peak>(count, [&](Peak& all, std::size_t i) {
                          if (const double size = size_of(i); size < least) all.add({size});
                        }).size;
    // A mask that was added to the results leaves them near its constant.
    const double lowest_near = 0.99 * peak;
    const auto split = total_over<Split>(count, [&](Split& all, std::size_t i) {
      const double size = size_of(i);
      if (size >= lowest_near && size < least) all.add({1, size == peak ? 1.0 : 0.0, 0, 0});
      if (size < lowest_near && size > 0) all.add({0, 0, 1, size * size});
    });
    if (split.others == 0) return least;
    const double rest = std::sqrt(split.squares / split.others);
    // Beside a constant signal's one bin, the others are rounding noise and no results.
    const bool dwarfs_results = peak > 64 * rest && rest > 1e-9 * std::min(peak, 1e6);
    const bool is_round = peak <= std::numeric_limits<float>::max() &&
                          static_cast<double>(static_cast<float>(peak)) == peak;
    const bool is_set = split.equal > 2 || is_round || 64 * split.near > static_cast<double>(count);
    if (!dwarfs_results || !is_set) return least;
    least = lowest_near;
  }
}

/// The root mean square of each row's results.
struct RowSizes {
  template <class Expected>
  RowSizes(const BufferSpec& spec, const Expected& expected, double sentinel) {
    // A shorter row can be small by chance, and a longer one would leave cores idle.
    constexpr std::size_t shortest_row = 32;
    constexpr std::size_t longest_row = 65536;
    const std::size_t count = numbers_in(spec);
    row = spec.shape.empty() ? count : spec.shape.back() * spec.type.value().numbers;
    if (row < shortest_row || row > longest_row) {
      row = std::clamp<std::size_t>(count, 1, longest_row);
    }
    sizes.resize((count + row - 1) / row);
    std::vector<double> results(sizes.size());
#ifdef _OPENMP
#pragma omp parallel for if (count > longest_row)
#endif
    for (std::size_t r = 0; r < sizes.size(); ++r) {
      for (std::size_t i = r * row; i < std::min(count, (r + 1) * row); ++i) {
        const double value = expected(i);
        if (!(std::abs(value) < sentinel)) continue;
        sizes[r] += value * value;
        ++results[r];
      }
    }
    double squares = 0;
    double all_results = 0;
    for (std::size_t r = 0; r < sizes.size(); ++r) {
      squares += sizes[r];
      all_results += results[r];
    }
    const double overall = std::sqrt(squares / std::max(all_results, 1.0));
    for (std::size_t r = 0; r < sizes.size(); ++r) {
      // Rounding in loud rows may reach a silent one, so no row counts as quieter than this.
      sizes[r] = results[r] < shortest_row
                     ? overall
                     : std::max(overall / 1024, std::sqrt(sizes[r] / results[r]));
    }
  }

  std::size_t row = 1;
  std::vector<double> sizes;
};

template <class Expected, class Terms>
Verdict check_against(const BufferSpec& spec, ConstBytes found, const Expected& expected,
                      double limit, const Terms& terms, double sentinel) {
  const auto target = [&](std::size_t i, double /*found*/) {
    const double right = expected(i);
    return Target{right, std::abs(right) + terms(i)};
  };
  const Distance off = distance_between(spec, found, target);
  double results_error = off.l2_error();
  if (std::isfinite(sentinel)) {
    const ElementType type = spec.type.value();
    results_error = total_over<Distance>(numbers_in(spec), [&](Distance& all, std::size_t i) {
                      const double right = expected(i);
                      if (!(std::abs(right) < sentinel)) return;
                      const double error = float_at(type, number_at(spec, found, i)) - right;
                      all.add({error * error, right * right});
                    }).l2_error();
  }
  const bool is_broad = std::max(off.l2_error(), results_error) > limit;
  // The largest error stands in for the results' own L2 error, which the sentinels' would hide.
  const double max_error = std::isfinite(sentinel)
                               ? std::max(off.max_error, max_limit_factor * results_error)
                               : off.max_error;
  const double max_limit = max_limit_factor * limit;
  const double used = std::max(max_error / max_limit_factor, off.l2_error());
  OutputAccuracy output{spec.name, off.l2_error(), used == 0 ? 0 : used / limit, limit, true};
  take_sample(output, numbers_in(spec), [&](std::size_t i) {
    return std::pair(target(i, 0).value, 2 * limit * target(i, 0).scale);
  });
  Verdict verdict{.accuracy = {"rel_l2", off.l2_error(), limit, max_error, max_limit, {output}}};
  if (off.l2_error() <= limit && max_error <= max_limit) return verdict;

  verdict.fault = describe_number(spec, found, off.worst, expected(off.worst));
  if (!std::isfinite(float_at(spec.type.value(), number_at(spec, found, off.worst)))) {
    return verdict;
  }
  verdict.fault += is_broad ? "; relative L2 error " + number_text(results_error) + ", limit " +
                                  number_text(limit)
                            : "; its error is " + number_text(off.max_error) +
                                  ", and the limit for one element " + number_text(max_limit);
  return verdict;
}

}  // namespace detail

/// The check for floats of any type. `expected(i)` gives the right numbers, as doubles, in the
/// order of the shape. The relative L2 error must be within `limit`. Each number must be within
/// `max_limit_factor` times that, of its own size plus `terms(i)`, the size of what was summed to
/// make it. It uses all cores in a module that is built with OpenMP.
template <class Expected, class Terms>
Verdict check_close(const BufferSpec& spec, ConstBytes found, const Expected& expected,
                    double limit, const Terms& terms) {
  return detail::check_against(spec, found, expected, limit, terms,
                               detail::least_sentinel(numbers_in(spec), expected));
}

/// The same, with the typical size in a number's row for its terms. A mask's constant is left out.
template <class Expected>
Verdict check_close(const BufferSpec& spec, ConstBytes found, const Expected& expected,
                    double limit) {
  const double sentinel = detail::least_sentinel(numbers_in(spec), expected);
  const detail::RowSizes rows(spec, expected, sentinel);
  return detail::check_against(
      spec, found, expected, limit, [&rows](std::size_t i) { return rows.sizes[i / rows.row]; },
      sentinel);
}

}  // namespace gpugauge
