#include "benchfile/targets.hpp"

#include <fmt/core.h>

#include <cstring>

#include "gpugauge/distance.hpp"

namespace gpugauge {
namespace {

template <class T>
const T* array_at(const JsonNode& target, const char* key) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): NumPy gives addresses as integers
  return reinterpret_cast<const T*>(target.count_or(key, 0));
}

/// The step between the type's numbers around this one.
double spacing_at(const ElementType& type, double value) {
  constexpr std::uint64_t exponent_bits = 0x7FFULL << 52U;
  const auto power = std::bit_cast<double>(std::bit_cast<std::uint64_t>(value) & exponent_bits);
  return std::isfinite(power) ? std::max(power * type.epsilon, type.least_step) : 0;
}

struct FloatTarget {
  FloatTarget(const BufferSpec& spec, const JsonNode& target, double absolute)
      : type(spec.type.value()),
        truth(array_at<double>(target, "truth")),
        sizes(array_at<std::uint16_t>(target, "sizes")),
        own(array_at<std::byte>(target, "own")),
        floor(target.at("floor").number()),
        limit(target.at("limit").number()),
        max_limit(limit * target.at("worst_factor").number()),
        atol(absolute) {}

  [[nodiscard]] double scale(std::size_t i) const {
    return std::bit_cast<double>(std::uint64_t{sizes[i]} << 48U) + floor;
  }

  Target operator()(std::size_t i, double found) const {
    Target target{truth[i], scale(i), atol};
    // A float8 is only stored, so its one rounding is all that it adds.
    if (type.number_bytes == 1 && limit != 0) target.excused += spacing_at(type, truth[i]) / 2;
    if (own == nullptr) return target;
    const double other = float_at(type, own + i * type.number_bytes);
    const bool is_same = found == other || (std::isnan(found) && std::isnan(other));
    if (is_same && !std::isfinite(found - truth[i])) return {found, target.scale};
    const double nearer_by = std::abs(found - truth[i]) - std::abs(found - other);
    if (nearer_by > 0) target.excused += nearer_by;
    return target;
  }

  ElementType type;
  const double* truth;
  const std::uint16_t* sizes;
  const std::byte* own;
  double floor;
  double limit;
  double max_limit;
  double atol;
};

/// The errors' signs show what their sizes hide, in a half type or where terms cancel.
struct Lean {
  /// For the line through the errors against the truth, each over its scale.
  double products = 0;
  double squares = 0;
  /// The numbers that are not the truth, and those of them within one step below it.
  double inexact = 0;
  double cut = 0;
  /// Those that are not the reference's own either.
  double unlike_own = 0;
  double not_zero = 0;

  void add(const Lean& it) {
    *this = {products + it.products, squares + it.squares,       inexact + it.inexact,
             cut + it.cut,           unlike_own + it.unlike_own, not_zero + it.not_zero};
  }
};

/// Returns the share of the limit that a common factor or a truncation takes, and what it is.
std::pair<double, std::string> lean_of(const BufferSpec& spec, ConstBytes found,
                                       const FloatTarget& target, const JsonNode& allowed_bias) {
  const auto lean = total_over<Lean>(numbers_in(spec), [&](Lean& all, std::size_t i) {
    const double value = float_at(target.type, number_at(spec, found, i));
    const Target right = target(i, value);
    const double error = value - right.value;
    if (!std::isfinite(error)) return;
    const double weight = right.value / (right.scale * right.scale);
    const bool is_cut =
        error * right.value < 0 && std::abs(error) <= spacing_at(target.type, right.value);
    all.add({std::abs(error) > target.atol ? error * weight : 0, right.value * weight,
             error != 0 ? 1.0 : 0.0, is_cut ? 1.0 : 0.0,
             std::abs(error) > right.excused ? 1.0 : 0.0, right.value != 0 ? 1.0 : 0.0});
  });
  constexpr double least_telling_count = 64;
  // Cutting changes every other number. Matrix units, whose sums lean low, change only a few.
  if (target.type.number_bytes == 2 &&
      lean.unlike_own >= std::max(least_telling_count, 0.3 * lean.not_zero) &&
      lean.cut > 0.98 * lean.inexact) {
    return {2, fmt::format("it is cut towards zero where it should be rounded to the nearest {}",
                           target.type.name)};
  }
  if (lean.squares == 0 || lean.unlike_own == 0) return {0, ""};
  const double bias = lean.products / lean.squares;
  const double independent_share =
      allowed_bias.at("independent").number() / static_cast<double>(spec.elements());
  const double allowed = allowed_bias.at("limit").number() +
                         4 * target.limit / std::sqrt(lean.squares * independent_share);
  return {std::abs(bias) / allowed,
          fmt::format("its elements are {:.2g}% too {} on average, and rounding explains {:.2g}%",
                      100 * std::abs(bias), bias > 0 ? "large" : "small", 100 * allowed)};
}

/// Rounding goes either way, and a lost term mostly one.
bool errs_both_ways(const BufferSpec& spec, ConstBytes found, const FloatTarget& target) {
  struct Sides {
    double above = 0;
    double below = 0;
    void add(const Sides& other) { *this = {above + other.above, below + other.below}; }
  };
  const auto sides = total_over<Sides>(numbers_in(spec), [&](Sides& all, std::size_t i) {
    const double size = std::abs(float_at(target.type, number_at(spec, found, i)));
    all.add({size > std::abs(target.truth[i]) ? 1.0 : 0.0,
             size < std::abs(target.truth[i]) ? 1.0 : 0.0});
  });
  return 10 * std::min(sides.above, sides.below) > std::max(sides.above, sides.below);
}

/// If only small elements are too far off, by no more than the large ones may be, and not all one
/// way, as after a lost term.
std::string advice_on_atol(const BufferSpec& spec, ConstBytes found, const FloatTarget& target,
                           double large_size) {
  struct Far {
    double off = 0;
    std::size_t above = 0;
    std::size_t below = 0;
    void add(const Far& it) { *this = {std::max(off, it.off), above + it.above, below + it.below}; }
  };
  const auto [off, above, below] = total_over<Far>(numbers_in(spec), [&](Far& all, std::size_t i) {
    const double error = float_at(target.type, number_at(spec, found, i)) - target.truth[i];
    if (std::abs(error) > target.limit * target.scale(i)) {
      all.add({std::abs(error), error > 0 ? 1U : 0U, error < 0 ? 1U : 0U});
    }
  });
  constexpr std::size_t least_telling_count = 16;
  const bool is_one_way = std::min(above, below) == 0 && above + below >= least_telling_count;
  if (is_one_way || off > target.max_limit * large_size) return "";
  return fmt::format(
      ". Only small elements are off: if the method is accurate only against the large ones, give "
      "the reference atol={:.2g}",
      1.05 * off);
}

/// A kernel rounds its intermediates to the half type too. Where they cancel, as in attention's
/// gradient, a rare small element has the error of a large one. Returns the worst error by that
/// rule.
double worst_with_rare_ones_excused(const BufferSpec& spec, ConstBytes found,
                                    const FloatTarget& target, double large_size) {
  struct Rare {
    std::size_t count = 0;
    double worst = 0;
    void add(const Rare& other) { *this = {count + other.count, std::max(worst, other.worst)}; }
  };
  const auto rare = total_over<Rare>(numbers_in(spec), [&](Rare& all, std::size_t i) {
    const double value = float_at(target.type, number_at(spec, found, i));
    const Target right = target(i, value);
    const double off = std::abs(value - right.value) - right.excused - target.type.least_step / 2;
    const bool is_over = off > target.max_limit * right.scale;
    if (off > 0) all.add({is_over ? 1U : 0U, off / (right.scale + (is_over ? large_size : 0))});
  });
  constexpr std::size_t one_in = 1000;
  return rare.count <= numbers_in(spec) / one_in ? rare.worst
                                                 : std::numeric_limits<double>::infinity();
}

template <class Integer>
OutputVerdict check_integers_as(const BufferSpec& spec, ConstBytes found, const JsonNode& target,
                                const OutputAccuracy& stated, bool has_float_inputs) {
  struct Mismatches {
    std::size_t count = 0;
    std::size_t first = std::numeric_limits<std::size_t>::max();
    void add(const Mismatches& it) { *this = {count + it.count, std::min(first, it.first)}; }
  };
  const auto* truth = array_at<Integer>(target, "truth");
  const auto* low = array_at<Integer>(target, "low");
  const auto* high = array_at<Integer>(target, "high");
  const auto found_at = [&](std::size_t i) {
    Integer value = 0;
    std::memcpy(&value, number_at(spec, found, i), sizeof(value));
    return value;
  };
  const auto distance = [](Integer from, Integer to) {
    return static_cast<double>(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from));
  };
  const auto wrong = total_over<Mismatches>(spec.elements(), [&](Mismatches& all, std::size_t i) {
    const Integer value = found_at(i);
    if ((value < low[i] && distance(value, low[i]) > stated.atol) ||
        (value > high[i] && distance(high[i], value) > stated.atol)) {
      all.add({1, i});
    }
  });
  OutputVerdict verdict{stated};
  verdict.accuracy.error = static_cast<double>(wrong.count);
  take_sample(verdict.accuracy, spec.elements(), [&](std::size_t i) {
    const auto value = static_cast<double>(truth[i]);
    return std::pair(value, has_float_inputs ? std::abs(value) / 1000 : 0);
  });
  if (wrong.count == 0) return verdict;
  verdict.accuracy.limit_used = std::numeric_limits<double>::infinity();
  verdict.is_near_miss = true;
  verdict.fault =
      fmt::format("{}: expected {}, found {} ({} of {} differ)", spec.element_name(wrong.first),
                  +truth[wrong.first], +found_at(wrong.first), wrong.count, spec.elements());
  if (!is_poison(found_at(wrong.first))) {
    verdict.fault += fmt::format(
        ". If more than one answer is right, as with ties, give the workload a check: "
        "@workload.check(\"{}\")",
        spec.name);
  }
  return verdict;
}

}  // namespace

OutputVerdict check_floats(const BufferSpec& spec, ConstBytes found, const JsonNode& described,
                           const OutputAccuracy& stated) {
  const FloatTarget target(spec, described, stated.atol);
  const double large_size = described.at("large_size").number();
  Distance off = distance_between(spec, found, target);
  if (target.type.number_bytes == 2 && target.limit != 0 && off.max_error > target.max_limit &&
      std::isfinite(off.max_error)) {
    off.max_error =
        std::min(off.max_error, worst_with_rare_ones_excused(spec, found, target, large_size));
  }
  const auto count = static_cast<double>(std::max<std::size_t>(numbers_in(spec), 1));
  const double average = std::sqrt(off.scaled_errors / count);
  OutputVerdict verdict{stated, "", target.limit, off.max_error, target.max_limit};
  OutputAccuracy& accuracy = verdict.accuracy;
  accuracy.error = off.l2_error();
  accuracy.limit = target.limit;
  accuracy.note = described.text_or("note");
  take_sample(accuracy, numbers_in(spec), [&](std::size_t i) {
    return std::pair(target.truth[i],
                     2 * std::max(target.limit, target.type.epsilon) * target.scale(i));
  });

  std::string cause;
  const auto consider = [&](double used, std::string text) {
    if (!(used > accuracy.limit_used)) return;
    accuracy.limit_used = used;
    cause = std::move(text);
  };
  consider(off.max_error / target.max_limit,
           target.limit == 0
               ? "it must be exact" + (accuracy.note.empty() ? "" : ", since " + accuracy.note)
               : fmt::format("that is {:.3g} times its limit", off.max_error / target.max_limit));
  if (average > target.limit && target.limit != 0) accuracy.limit_used = 0;
  if (target.limit != 0) {
    consider(average / target.limit,
             fmt::format("relative L2 error {:.3g}, and on average {:.3g} times the limit {:.3g}",
                         accuracy.error, average / target.limit, target.limit));
    accuracy.limit_used = std::max(accuracy.limit_used, off.max_error / target.max_limit);
  }
  // A stated limit is also one for the relative L2 error.
  if (stated.is_limit_stated && target.limit != 0 && stated.atol == 0 && off.scaled_errors != 0) {
    consider(accuracy.error / target.limit,
             fmt::format("relative L2 error {:.3g}, limit {:.3g}", accuracy.error, target.limit));
  } else if (off.values > 0 && !stated.is_limit_stated) {
    verdict.l2_limit *= std::sqrt(off.scales / off.values);
  }
  const bool is_over = accuracy.limit_used > 1;
  const bool may_lean = !is_over && (target.type.number_bytes == 2 || average > target.limit / 4);
  if (const auto bias = described.find("bias"); bias && may_lean) {
    const auto [used, text] = lean_of(spec, found, target, *bias);
    consider(used, text);
  }
  if (accuracy.limit_used <= 1) return verdict;

  verdict.fault = describe_number(spec, found, off.worst, target.truth[off.worst]);
  if (!std::isfinite(accuracy.error) && !std::isfinite(off.max_error)) return verdict;
  verdict.fault += "; " + cause;
  // A missed rounding moves few elements, but among few elements it is a large share of the error.
  constexpr double few_elements = 4096;
  verdict.is_near_miss =
      is_over && target.limit != 0 && (accuracy.error < 0.05 || count <= few_elements);
  // Errors that are even, and of a narrower type's size, are those of a narrower arithmetic.
  const bool is_narrower = target.type.number_bytes > 2 &&
                           off.max_error < std::min(16.0, std::sqrt(count) / 2 + 1) * average &&
                           accuracy.error > std::max(target.limit, 64 * target.type.epsilon) &&
                           accuracy.error < 2 * types::bf16.epsilon;
  if (is_narrower && errs_both_ways(spec, found, target)) {
    verdict.fault +=
        ". If it is meant to compute in a lower precision, give the reference limit=, or use run "
        "--limit";
  } else if (is_over && accuracy.error <= target.limit) {
    verdict.fault += advice_on_atol(spec, found, target, large_size);
  }
  return verdict;
}

OutputVerdict check_integers(const BufferSpec& spec, ConstBytes found, const JsonNode& target,
                             const OutputAccuracy& stated, bool has_float_inputs) {
  const ElementType type = spec.type.value();
  const auto as = [&]<class Signed>(Signed /*type*/) {
    return type.kind == NumberKind::signed_integer
               ? check_integers_as<Signed>(spec, found, target, stated, has_float_inputs)
               : check_integers_as<std::make_unsigned_t<Signed>>(spec, found, target, stated,
                                                                 has_float_inputs);
  };
  if (type.number_bytes == 1) return as(std::int8_t{});
  if (type.number_bytes == 2) return as(std::int16_t{});
  return type.number_bytes == 4 ? as(std::int32_t{}) : as(std::int64_t{});
}

}  // namespace gpugauge
