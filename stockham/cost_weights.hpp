#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.3346e+03) \
  TERM(early_launch, 7.3434e+02) \
  TERM(points, 1.3412e-01) \
  TERM(memory_transfer, 2.8646e-01) \
  TERM(cached_transfer, 2.1840e-01) \
  TERM(cache_misses, 7.3674e-02) \
  TERM(overlapped_work, 1.6491e-01) \
  TERM(exposed_arithmetic, 1.0291e-03) \
  TERM(cached_exchanges, 1.4623e-02) \
  TERM(bank_conflicts, 2.0872e-02) \
  TERM(planes, 4.0387e-02) \
  TERM(filter_reads, 2.9129e-01) \
  TERM(short_runs_along, 2.6623e-03) \
  TERM(cached_short_runs, 1.5843e-02) \
  TERM(fused_short_runs, 8.8647e-02) \
  TERM(runs_across, 3.2462e-02) \
  TERM(misaligned, 2.4108e-02) \
  TERM(few_blocks, 6.7139e-02) \
  TERM(fused_tiles, 5.2414e+02) \
  TERM(words_held, 2.9874e-06) \
  TERM(untangled_words, 5.2485e-04) \
  TERM(thread_instructions, 6.0973e-01) \
  TERM(passes, 1.6229e+02) \
  TERM(few_fused_blocks, 3.1766e-01) \
  TERM(large_rings, 3.7147e-01) \
  TERM(few_convolving_warps, 8.2592e+01) \
  TERM(few_round_trip_warps, 2.9174e+01) \
  TERM(rader_arithmetic, 8.5075e-04)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
