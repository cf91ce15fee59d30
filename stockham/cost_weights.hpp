#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.4951e+03) \
  TERM(early_launch, 7.1965e+02) \
  TERM(points, 1.3781e-01) \
  TERM(memory_transfer, 2.9151e-01) \
  TERM(cached_transfer, 2.1146e-01) \
  TERM(cache_misses, 7.3149e-02) \
  TERM(overlapped_work, 1.5343e-01) \
  TERM(exposed_arithmetic, 1.0775e-03) \
  TERM(cached_exchanges, 1.5221e-02) \
  TERM(bank_conflicts, 2.2222e-02) \
  TERM(planes, 3.9482e-02) \
  TERM(filter_reads, 2.5492e-01) \
  TERM(short_runs_along, 2.4176e-03) \
  TERM(short_runs_across, 8.8222e-04) \
  TERM(cached_short_runs, 1.5735e-02) \
  TERM(fused_short_runs, 6.1583e-02) \
  TERM(mirrored_short_runs, 6.2582e-02) \
  TERM(runs_across, 2.6284e-02) \
  TERM(misaligned, 2.2910e-02) \
  TERM(few_blocks, 7.5427e-02) \
  TERM(small_blocks, 1.0685e-02) \
  TERM(fused_tiles, 5.2217e+02) \
  TERM(words_held, 2.8283e-06) \
  TERM(untangled_words, 5.1059e-04) \
  TERM(uncapped_words, 1.3427e-03) \
  TERM(small_first_cache, 3.7245e-01) \
  TERM(thread_instructions, 5.7946e-01) \
  TERM(passes, 1.4834e+02) \
  TERM(few_fused_blocks, 2.9037e-01) \
  TERM(large_rings, 4.1625e-01) \
  TERM(few_convolving_warps, 8.2307e+01) \
  TERM(few_round_trip_warps, 2.8329e+01) \
  TERM(rader_arithmetic, 8.3946e-04)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
