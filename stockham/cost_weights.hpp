#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.3099e+03) \
  TERM(early_launch, 7.1648e+02) \
  TERM(points, 1.4068e-01) \
  TERM(memory_transfer, 2.7790e-01) \
  TERM(cached_transfer, 2.1440e-01) \
  TERM(cache_misses, 7.7674e-02) \
  TERM(overlapped_work, 1.6237e-01) \
  TERM(exposed_arithmetic, 8.9994e-04) \
  TERM(cached_exchanges, 1.3758e-02) \
  TERM(bank_conflicts, 2.0858e-02) \
  TERM(planes, 4.0331e-02) \
  TERM(filter_reads, 2.4308e-01) \
  TERM(short_runs_along, 2.7562e-03) \
  TERM(cached_short_runs, 1.5707e-02) \
  TERM(fused_short_runs, 8.7080e-02) \
  TERM(runs_across, 3.3872e-02) \
  TERM(misaligned, 2.9567e-02) \
  TERM(few_blocks, 6.9005e-02) \
  TERM(fused_tiles, 5.4885e+02) \
  TERM(words_held, 2.9503e-06) \
  TERM(fused_words, 8.7119e-04) \
  TERM(idle_fused_threads, 2.2690e-01) \
  TERM(untangled_words, 5.2856e-04) \
  TERM(thread_instructions, 6.1584e-01) \
  TERM(passes, 1.6849e+02) \
  TERM(few_fused_blocks, 2.7671e-01) \
  TERM(large_rings, 3.5939e-01) \
  TERM(few_convolving_warps, 7.6206e+01) \
  TERM(rader_arithmetic, 1.0958e-03)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
