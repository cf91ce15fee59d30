#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.3082e+03) \
  TERM(early_launch, 7.2531e+02) \
  TERM(points, 1.4193e-01) \
  TERM(memory_transfer, 2.8006e-01) \
  TERM(cached_transfer, 2.1277e-01) \
  TERM(cache_misses, 7.2150e-02) \
  TERM(overlapped_work, 1.6595e-01) \
  TERM(exposed_arithmetic, 1.0645e-03) \
  TERM(cached_exchanges, 1.3415e-02) \
  TERM(bank_conflicts, 2.0771e-02) \
  TERM(planes, 4.1566e-02) \
  TERM(filter_reads, 2.6474e-01) \
  TERM(short_runs_along, 2.6365e-03) \
  TERM(cached_short_runs, 1.5839e-02) \
  TERM(fused_short_runs, 8.5216e-02) \
  TERM(runs_across, 3.1985e-02) \
  TERM(misaligned, 2.4535e-02) \
  TERM(few_blocks, 6.8358e-02) \
  TERM(fused_tiles, 5.3988e+02) \
  TERM(words_held, 2.7480e-06) \
  TERM(fused_words, 1.2262e-03) \
  TERM(idle_fused_threads, 2.3923e-01) \
  TERM(untangled_words, 5.3117e-04) \
  TERM(thread_instructions, 6.2541e-01) \
  TERM(passes, 1.6700e+02) \
  TERM(few_fused_blocks, 2.5878e-01) \
  TERM(large_rings, 3.8768e-01) \
  TERM(few_convolving_warps, 7.9335e+01) \
  TERM(few_round_trip_warps, 2.9000e+01) \
  TERM(rader_arithmetic, 8.2123e-04)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
