#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.4996e+03) \
  TERM(early_launch, 7.2941e+02) \
  TERM(points, 1.3303e-01) \
  TERM(memory_transfer, 2.8779e-01) \
  TERM(cached_transfer, 2.1604e-01) \
  TERM(cache_misses, 7.3364e-02) \
  TERM(overlapped_work, 1.5881e-01) \
  TERM(exposed_arithmetic, 1.0698e-03) \
  TERM(cached_exchanges, 1.5240e-02) \
  TERM(bank_conflicts, 2.1319e-02) \
  TERM(planes, 4.1711e-02) \
  TERM(filter_reads, 2.9783e-01) \
  TERM(short_runs_along, 2.3579e-03) \
  TERM(cached_short_runs, 1.5725e-02) \
  TERM(fused_short_runs, 8.1226e-02) \
  TERM(runs_across, 3.3620e-02) \
  TERM(misaligned, 2.5080e-02) \
  TERM(few_blocks, 7.0305e-02) \
  TERM(fused_tiles, 5.2974e+02) \
  TERM(words_held, 2.9968e-06) \
  TERM(untangled_words, 5.3973e-04) \
  TERM(thread_instructions, 5.7955e-01) \
  TERM(passes, 1.4637e+02) \
  TERM(few_fused_blocks, 3.1324e-01) \
  TERM(large_rings, 3.5805e-01) \
  TERM(few_convolving_warps, 8.1809e+01) \
  TERM(few_round_trip_warps, 2.6760e+01) \
  TERM(rader_arithmetic, 8.6780e-04)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
