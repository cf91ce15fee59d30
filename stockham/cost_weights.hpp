#pragma once

#include <array>

// The terms of the estimate, with their weights in nanoseconds. cost.cpp says what each weighs, and
// scripts/fit_stockham.py writes the numbers.
// clang-format off
#define STOCKHAM_TERMS(TERM) \
  TERM(launch, 3.5014e+03) \
  TERM(early_launch, 1.1964e+03) \
  TERM(memory_transfer, 6.0901e-01) \
  TERM(cached_transfer, 3.6483e-01) \
  TERM(fused_transfer, 1.8560e-01) \
  TERM(exposed_arithmetic, 1.6872e-03) \
  TERM(arithmetic, 2.8831e-05) \
  TERM(cached_arithmetic, 1.6419e-03) \
  TERM(fused_arithmetic, 1.5793e-04) \
  TERM(spills, 1.7763e-03) \
  TERM(bluestein_spills, 6.1084e-04) \
  TERM(short_runs_along, 2.7000e-03) \
  TERM(short_runs_across, 3.1998e-03) \
  TERM(cached_short_runs, 2.3500e-02) \
  TERM(misaligned_writes, 3.1021e-02) \
  TERM(misaligned, 2.2797e-02) \
  TERM(few_blocks, 1.4879e-03) \
  TERM(few_staging_blocks, 3.9015e-02) \
  TERM(few_warps, 6.3376e+00) \
  TERM(few_convolving_warps, 1.2434e+02) \
  TERM(few_round_trip_warps, 2.0477e+01) \
  TERM(small_blocks, 6.6925e-02) \
  TERM(words_held, 4.0479e-04) \
  TERM(uneven_radices, 3.6182e-05) \
  TERM(thread_instructions, 9.5341e-01) \
  TERM(passes, 4.8876e+01) \
  TERM(first_wave_arithmetic, 2.0029e-04) \
  TERM(first_wave_transfer, 9.9400e-03) \
  TERM(cached_waves, 1.0055e+02) \
  TERM(bank_conflicts, 3.0e-02) \
  TERM(exchanges, 1.4755e-02) \
  TERM(cached_exchanges, 5.3278e-03) \
  TERM(unshared_arithmetic, 1.2441e-03) \
  TERM(few_loads, 9.1364e+00) \
  TERM(double_reads, 3.8306e-02) \
  TERM(fused_tiles, 5.8310e+02) \
  TERM(tiles, 5.1590e-01) \
  TERM(tiny_tiles, 9.0049e-03) \
  TERM(uncapped_words, 4.6603e-03) \
  TERM(runs_across, 2.7280e-03) \
  TERM(distant_runs, 3.6340e-03) \
  TERM(large_rings, 2.3573e-01) \
  TERM(few_fused_blocks, 4.2073e-01) \
  TERM(rader_arithmetic, 9.5664e-04) \
  TERM(rader_lines, 1.1964e-01) \
  TERM(round_trip_words, 1.3586e-01) \
  TERM(round_trip_radices, 1.2573e-01) \
  TERM(filter_reads, 4.1165e-01) \
  TERM(fused_short_runs, 6.8488e-02) \
  TERM(mirrored_short_runs, 7.9704e-02) \
  TERM(cluster_transfer, 2.5000e-01) \
  TERM(cluster_arithmetic, 1.0000e-03) \
  TERM(cluster_exchanges, 1.0000e-02) \
  TERM(cluster_short_runs, 1.0000e-02) \
  TERM(few_cluster_blocks, 1.5000e-01) \
  TERM(large_clusters, 5.0000e-03) \
  TERM(idle_cluster_blocks, 2.0000e-01)
// clang-format on

namespace stockham {

#define STOCKHAM_TERM(name, weight) name,
#define STOCKHAM_TERM_NAME(name, weight) #name,
#define STOCKHAM_WEIGHT(name, weight) weight,

enum class Term { STOCKHAM_TERMS(STOCKHAM_TERM) };
inline constexpr std::array term_names{STOCKHAM_TERMS(STOCKHAM_TERM_NAME)};
inline constexpr std::array cost_weights{STOCKHAM_TERMS(STOCKHAM_WEIGHT)};

}  // namespace stockham
