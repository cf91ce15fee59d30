#pragma once

#include <array>

// scripts/fit_stockham.py rewrites these. cost.cpp says what each weighs.
namespace stockham {

enum class Term {
  launch,
  early_launch,
  memory_transfer,
  cached_transfer,
  fused_transfer,
  exposed_arithmetic,
  arithmetic,
  cached_arithmetic,
  fused_arithmetic,
  spills,
  bluestein_spills,
  short_runs_along,
  short_runs_across,
  cached_short_runs,
  misaligned_writes,
  misaligned,
  few_blocks,
  few_staging_blocks,
  few_warps,
  few_convolving_warps,
  few_round_trip_warps,
  small_blocks,
  words_held,
  uneven_radices,
  thread_instructions,
  passes,
  first_wave_arithmetic,
  first_wave_transfer,
  cached_waves,
  exchanges,
  cached_exchanges,
  unshared_arithmetic,
  few_loads,
  double_reads,
  fused_tiles,
  tiles,
  tiny_tiles,
  uncapped_words,
  runs_across,
  distant_runs,
  large_rings,
  few_fused_blocks,
  rader_arithmetic,
  rader_lines,
};

inline constexpr std::array cost_weights{
    3.4121e+03,  // launch
    1.0149e+03,  // early_launch
    6.4092e-01,  // memory_transfer
    2.8128e-01,  // cached_transfer
    3.5885e-01,  // fused_transfer
    2.1855e-03,  // exposed_arithmetic
    7.0306e-05,  // arithmetic
    1.7414e-03,  // cached_arithmetic
    7.4914e-04,  // fused_arithmetic
    9.5591e-04,  // spills
    5.5639e-03,  // bluestein_spills
    1.7292e-03,  // short_runs_along
    2.2301e-03,  // short_runs_across
    2.2199e-02,  // cached_short_runs
    5.7475e-02,  // misaligned_writes
    2.5247e-02,  // misaligned
    3.4577e-03,  // few_blocks
    1.0616e-02,  // few_staging_blocks
    1.1572e+00,  // few_warps
    1.4653e+02,  // few_convolving_warps
    2.6802e+01,  // few_round_trip_warps
    6.6669e-02,  // small_blocks
    5.3550e-04,  // words_held
    9.5738e-05,  // uneven_radices
    4.3396e-01,  // thread_instructions
    3.7901e+01,  // passes
    4.2628e-04,  // first_wave_arithmetic
    2.2760e-02,  // first_wave_transfer
    2.8705e+02,  // cached_waves
    3.2352e-03,  // exchanges
    4.0900e-02,  // cached_exchanges
    1.1922e-03,  // unshared_arithmetic
    1.0727e+01,  // few_loads
    1.7107e-02,  // double_reads
    2.5162e+02,  // fused_tiles
    9.3117e-01,  // tiles
    3.4405e-02,  // tiny_tiles
    3.6797e-03,  // uncapped_words
    7.1387e-03,  // runs_across
    4.4781e-03,  // distant_runs
    3.8787e-02,  // large_rings
    8.0000e-02,  // few_fused_blocks
    1.3000e-03,  // rader_arithmetic
    8.0000e-02,  // rader_lines
};

}  // namespace stockham
