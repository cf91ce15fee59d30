#include <algorithm>
#include <cmath>

#include "benchfile/offer.hpp"

// docs/python.md gives these rules, and tests/heavy/test_limits.py holds them to a zoo of kernels.
namespace gpugauge {
namespace {

/// Half precision and TF32 are off by 2e-4 or more.
constexpr double f32_cap = 1e-4;

/// Rounding the exact answer to a half type is off by a quarter of ε, and each rounding of an
/// intermediate adds as much. Sums are expected in float32.
double half_limit(const ElementType& type, double reference_error) {
  return std::clamp(2 * reference_error, type.epsilon, 3 * type.epsilon);
}

}  // namespace

double default_limit(const ElementType& type, const ElementType& coarsest_input,
                     double reference_error, double terms) {
  // The truth is itself computed in float64, so the reference's error says nothing here.
  constexpr double f64_epsilons = 4096;
  const ElementType& coarsest = coarsest_input.epsilon > type.epsilon ? coarsest_input : type;
  if (type.number_bytes == 2) return half_limit(coarsest, reference_error);
  if (coarsest.number_bytes == sizeof(double)) return f64_epsilons * type.epsilon;

  // References sum pairwise. An honest kernel may sum in sequence, and its error grows as √terms.
  const double floor = types::f32.epsilon * std::max(16.0, std::sqrt(terms) / 2);
  const double cap = coarsest.number_bytes == 2 ? half_limit(coarsest, reference_error) : f32_cap;
  return std::min(std::max(16 * reference_error, floor), cap);
}

}  // namespace gpugauge
