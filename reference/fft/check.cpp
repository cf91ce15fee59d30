#include "fft/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "fft/tally.hpp"
#include "gpugauge/check.hpp"
#include "gpugauge/device.hpp"

namespace gpugauge::fft {
namespace {

constexpr double l2_limit_units = 4;
constexpr double max_limit_units = 16;
constexpr double decibel_limit_ulps = 4;
/// A shorter random row can be nearly zero, so the batch is judged as a whole.
constexpr std::size_t least_points_judged_by_row = 32;
/// A row is quiet if it has at most this share of the loudest row's energy: half the amplitude.
constexpr double quiet_energy_share = 0.25;

/// Sums are taken in an order that the sizes fix, so the figures do not depend on the threads.
template <class Real>
class Comparison {
  using Number = Wide<Real>;

 public:
  Comparison(const Transform& transform, std::span<const Number> exact, std::span<const Real> found,
             CheckOptions options)
      : exact_(exact),
        found_(found),
        options_(std::move(options)),
        stored_epsilon_(transform.real_type().epsilon),
        decibels_(transform.kind == Kind::power),
        parts_(decibels_ || transform.kind == Kind::c2r ? 1 : 2),
        row_length_(transform.output_reals() / parts_),
        groups_(transform.points() < least_points_judged_by_row ? 1 : transform.batch),
        group_length_(transform.batch * row_length_ / groups_),
        pieces_a_group_(blocks_for(group_length_, piece_length)),
        unit_(error_unit(transform, options_.transforms)) {
    if (pieces_a_group_ == 1) return;
    pieces_.resize(groups_ * pieces_a_group_);
#pragma omp parallel for
    for (std::size_t piece = 0; piece < pieces_.size(); ++piece) {
      const std::size_t offset = piece % pieces_a_group_ * piece_length;
      pieces_[piece] = measure(piece / pieces_a_group_ * group_length_ + offset,
                               std::min(piece_length, group_length_ - offset));
    }
  }

  [[nodiscard]] Verdict verdict() const {
    Tally<Number> all = tally_of([&](std::size_t group) { return judge(group); });
    const Tally<Number> loudest = judge(all.loudest.group);
    if (all.bad_groups != 0) {
      all = tally_of([&](std::size_t group) { return judge_beside(group, loudest); });
    }
    Verdict verdict{.accuracy = {.metric = "rel_l2",
                                 .error = all.squares.l2_error(),
                                 .limit = l2_limit(all),
                                 .max_error = all.max_error,
                                 .max_limit = max_limit(all)}};
    if (all.bad_groups != 0) {
      verdict.fault = explain(all);
    } else if (all.quiet_groups != 0) {
      verdict.warnings.push_back({"quiet-rows", explain_quiet(all)});
    }
    return verdict;
  }

 private:
  static constexpr std::size_t piece_length = 16384;
  static constexpr Number nepers_a_decibel = std::numbers::ln10_v<Number> / 20;

  [[nodiscard]] double l2_limit(const Tally<Number>& tally) const {
    return options_.limit.value_or(l2_limit_units * unit_ + tally.allowance);
  }
  [[nodiscard]] double max_limit(const Tally<Number>& tally) const {
    const double factor = l2_limit(tally) / (l2_limit_units * unit_ + tally.allowance);
    return factor * (max_limit_units * unit_ + tally.allowance);
  }

  template <class Judge>
  [[nodiscard]] Tally<Number> tally_of(const Judge& judge_group) const {
    const std::size_t groups_a_block = blocks_for(piece_length, group_length_);
    std::vector<Tally<Number>> blocks(blocks_for(groups_, groups_a_block));
#pragma omp parallel for if (blocks.size() > 1)
    for (std::size_t block = 0; block < blocks.size(); ++block) {
      const std::size_t end = std::min(groups_, (block + 1) * groups_a_block);
      for (std::size_t group = block * groups_a_block; group < end; ++group) {
        blocks[block].add(judge_group(group));
      }
    }
    Tally<Number> all;
    for (const Tally<Number>& block : blocks) all.add(block);
    return all;
  }

  template <std::size_t parts, class Decode>
  [[nodiscard]] Squares<Number> measure_as(std::size_t first, std::size_t count,
                                           Decode decode) const {
    const Number* exact = &exact_[first * parts];
    const Real* found = &found_[first * parts];
    Number error_sum = 0;
    Number exact_sum = 0;
    Number error_peak = 0;
    Number exact_peak = 0;
    for (std::size_t i = 0; i < count * parts; i += parts) {
      Number error_square = 0;
      Number exact_square = 0;
      for (std::size_t part = i; part < i + parts; ++part) {
        const Number error = decode(found[part]) - exact[part];
        error_square += error * error;
        exact_square += exact[part] * exact[part];
      }
      error_sum += error_square;
      exact_sum += exact_square;
      error_peak = std::max(error_peak, error_square);
      exact_peak = std::max(exact_peak, exact_square);
    }
    return {error_sum, exact_sum, error_peak, exact_peak};
  }

  [[nodiscard]] Squares<Number> measure(std::size_t first, std::size_t count) const {
    if (decibels_) {
      // Minus infinity would turn into an innocent 0.
      return measure_as<1>(first, count, [](Number level) {
        return std::isfinite(level) ? std::exp(level * nepers_a_decibel) : level;
      });
    }
    const auto as_it_is = [](Number value) { return value; };
    return parts_ == 1 ? measure_as<1>(first, count, as_it_is)
                       : measure_as<2>(first, count, as_it_is);
  }

  [[nodiscard]] Tally<Number> judge(std::size_t group) const {
    Tally<Number> tally;
    if (pieces_.empty()) {
      tally.squares = measure(group * group_length_, group_length_);
    } else {
      for (std::size_t piece = 0; piece < pieces_a_group_; ++piece) {
        tally.squares.add(pieces_[group * pieces_a_group_ + piece]);
      }
    }
    if (decibels_) {
      const auto peak = static_cast<Real>(std::abs(10 * std::log10(tally.squares.exact_peak)));
      const double ulp = peak == 0 ? 0 : std::ldexp(stored_epsilon_, std::ilogb(peak));
      tally.allowance = static_cast<double>(decibel_limit_ulps * ulp * nepers_a_decibel);
    }
    tally.max_error = tally.squares.max_error();
    tally.loudest = {tally.squares.exact_sum, group};
    if (tally.squares.l2_error() > l2_limit(tally) || tally.max_error > max_limit(tally)) {
      tally.bad_groups = 1;
      tally.first_bad_group = group;
    }
    return tally;
  }

  /// Whether the group came back as zeros, or in decibels as their floor.
  [[nodiscard]] bool is_blank(std::size_t group) const {
    const double floor = 10 * std::log10(std::numeric_limits<Real>::min()) * (1 - stored_epsilon_);
    const auto values = found_.subspan(group * group_length_ * parts_, group_length_ * parts_);
    return std::all_of(values.begin(), values.end(),
                       [&](Real value) { return value == 0 || (decibels_ && value <= floor); });
  }

  /// Libraries transform two real rows as one complex row, so a quiet row gets the rounding errors
  /// of a loud neighbour.
  [[nodiscard]] Tally<Number> judge_beside(std::size_t group, const Tally<Number>& loudest) const {
    Tally<Number> tally = judge(group);
    if (tally.bad_groups == 0) return tally;
    Squares<Number> beside = tally.squares;
    beside.exact_sum = loudest.squares.exact_sum;
    beside.exact_peak = loudest.squares.exact_peak;
    if (tally.squares.exact_sum > quiet_energy_share * beside.exact_sum ||
        beside.l2_error() > l2_limit(loudest) || beside.max_error() > max_limit(loudest) ||
        is_blank(group)) {
      return tally;
    }
    return {.squares = tally.squares,
            .max_error = beside.max_error(),
            .allowance = tally.allowance,
            .quiet_groups = 1,
            .worst_quiet = {tally.squares.l2_error(), group},
            .loudest = tally.loudest};
  }

  /// The first element that is past the limit by itself, or else the worst.
  [[nodiscard]] std::size_t culprit(std::size_t group, const Tally<Number>& tally) const {
    const Number allowed = tally.squares.exact_peak * max_limit(tally) * max_limit(tally);
    std::size_t worst = group * group_length_;
    Number worst_error = 0;
    for (std::size_t i = group * group_length_; i < (group + 1) * group_length_; ++i) {
      const Number error = measure(i, 1).error_sum;
      if (!(error <= allowed)) return i;
      if (error > worst_error) {
        worst = i;
        worst_error = error;
      }
    }
    return worst;
  }

  template <class Part>
  [[nodiscard]] std::string element_text(std::size_t element, Part part_text) const {
    if (parts_ == 1) return part_text(element);
    return fmt::format("({}, {})", part_text(2 * element), part_text(2 * element + 1));
  }

  [[nodiscard]] std::string explain(const Tally<Number>& all) const {
    const Tally<Number> tally = judge(all.first_bad_group);
    const std::size_t element = culprit(all.first_bad_group, tally);
    const char* unit = decibels_ ? " dB" : "";
    const std::string expected = element_text(element, [&](std::size_t i) {
      const Number value = decibels_ ? 20 * std::log10(exact_[i]) : exact_[i];
      return fmt::format("{}{}", static_cast<Real>(value), unit);
    });
    std::string found = element_text(element, [&](std::size_t i) -> std::string {
      if (is_poison(found_[i])) return "unwritten";
      return std::isnan(found_[i]) ? "NaN" : fmt::format("{}{}", found_[i], unit);
    });
    if (found == "unwritten" || found == "(unwritten, unwritten)") found = "it unwritten";

    std::string text = fmt::format("output {}, index {}: expected {}, found {}",
                                   options_.row_name(element / row_length_), element % row_length_,
                                   expected, found);
    if (tally.squares.exact_peak == 0) {
      text += "; a reference of all zeros must be matched exactly";
    } else if (std::isfinite(tally.max_error)) {
      text +=
          fmt::format("; relative L2 error {:.3g} (limit {:.3g}), largest {:.3g} (limit {:.3g})",
                      tally.squares.l2_error(), l2_limit(tally), tally.max_error, max_limit(tally));
    }
    if (groups_ > 1) text += fmt::format("; {} of {} rows are wrong", all.bad_groups, groups_);
    return text;
  }

  [[nodiscard]] std::string explain_quiet(const Tally<Number>& all) const {
    const Tally<Number> worst = judge(all.worst_quiet.group);
    const Number floor = decibels_ ? 2 * std::numeric_limits<Real>::min() : 0;
    const std::string miss = worst.squares.exact_peak <= floor
                                 ? "which should be silent"
                                 : fmt::format("with a relative L2 error of {:.3g} (limit {:.3g})",
                                               all.worst_quiet.score, l2_limit(worst));
    return fmt::format(
        "{} of {} rows are within the limit only beside the loudest, {}: a loud row's rounding "
        "shows in a quiet one, as when two real rows share one complex transform. The worst is {}, "
        "{}",
        all.quiet_groups, groups_, options_.row_name(all.loudest.group),
        options_.row_name(all.worst_quiet.group), miss);
  }

  std::span<const Number> exact_;
  std::span<const Real> found_;
  CheckOptions options_;
  double stored_epsilon_;
  bool decibels_;
  /// The real numbers in an element. Lengths and indices count elements.
  std::size_t parts_;
  std::size_t row_length_;
  std::size_t groups_;
  std::size_t group_length_;
  std::size_t pieces_a_group_;
  double unit_;
  /// Long groups are measured in pieces, so that even one row keeps all cores busy.
  std::vector<Squares<Number>> pieces_;
};

}  // namespace

double error_unit(const Transform& transform, int transforms) {
  const double levels = std::max(1.0, std::log2(static_cast<double>(transform.points())));
  return transform.real_type().epsilon * std::sqrt(transforms * levels);
}

template <class Real>
Verdict check_output(const Transform& transform, std::span<const Wide<Real>> exact,
                     std::span<const Real> found, const CheckOptions& options) {
  return Comparison<Real>(transform, exact, found, options).verdict();
}

template Verdict check_output(const Transform&, std::span<const double>, std::span<const float>,
                              const CheckOptions&);
template Verdict check_output(const Transform&, std::span<const long double>,
                              std::span<const double>, const CheckOptions&);

}  // namespace gpugauge::fft
