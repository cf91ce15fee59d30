#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.0414e+03) \
  TERM(early_launch, 8.1277e+02) \
  TERM(memory_transfer, 5.6679e-01) \
  TERM(cached_transfer, 3.4867e-01) \
  TERM(fused_transfer, 1.0003e-01) \
  TERM(exposed_arithmetic, 9.8259e-04) \
  TERM(arithmetic, 1.1532e-05) \
  TERM(cached_arithmetic, 1.0811e-03) \
  TERM(fused_arithmetic, 7.2871e-05) \
  TERM(spills, 1.0718e-03) \
  TERM(bluestein_spills, 6.1084e-04) \
  TERM(short_runs_along, 2.8730e-03) \
  TERM(short_runs_across, 1.6519e-03) \
  TERM(cached_short_runs, 1.8513e-02) \
  TERM(misaligned_writes, 3.1021e-02) \
  TERM(misaligned, 3.1168e-02) \
  TERM(few_blocks, 5.4417e-03) \
  TERM(few_staging_blocks, 5.2758e-02) \
  TERM(few_warps, 2.5350e+00) \
  TERM(few_convolving_warps, 1.2434e+02) \
  TERM(few_round_trip_warps, 2.0477e+01) \
  TERM(small_blocks, 4.5911e-01) \
  TERM(words_held, 4.2434e-04) \
  TERM(uneven_radices, 1.4473e-05) \
  TERM(thread_instructions, 7.8568e-01) \
  TERM(passes, 1.4061e+02) \
  TERM(first_wave_arithmetic, 8.0116e-05) \
  TERM(first_wave_transfer, 3.9760e-03) \
  TERM(cached_waves, 2.0591e+02) \
  TERM(bank_conflicts, 3.3844e-02) \
  TERM(exchanges, 9.5339e-03) \
  TERM(cached_exchanges, 1.0653e-02) \
  TERM(unshared_arithmetic, 1.7208e-03) \
  TERM(few_loads, 3.6546e+00) \
  TERM(double_reads, 2.0796e-02) \
  TERM(fused_tiles, 6.8520e+02) \
  TERM(tiles, 2.0636e-01) \
  TERM(tiny_tiles, 3.6020e-03) \
  TERM(uncapped_words, 5.5482e-03) \
  TERM(runs_across, 9.3911e-03) \
  TERM(distant_runs, 3.0942e-03) \
  TERM(large_rings, 8.6051e-01) \
  TERM(few_fused_blocks, 3.7440e-01) \
  TERM(rader_arithmetic, 9.5664e-04) \
  TERM(rader_lines, 1.1964e-01) \
  TERM(round_trip_words, 1.3586e-01) \
  TERM(round_trip_radices, 1.2573e-01) \
  TERM(filter_reads, 4.1165e-01) \
  TERM(fused_short_runs, 7.3683e-02) \
  TERM(mirrored_short_runs, 7.9704e-02)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
