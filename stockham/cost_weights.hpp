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
};

inline constexpr std::array cost_weights{
    2.5000e+03,  // launch
    1.2000e+03,  // early_launch
    7.0400e-01,  // memory_transfer
    4.2240e-01,  // cached_transfer
    5.6320e-01,  // fused_transfer
    4.6933e-03,  // exposed_arithmetic
    6.1013e-04,  // arithmetic
    1.8773e-03,  // cached_arithmetic
    6.1013e-04,  // fused_arithmetic
    2.3467e-03,  // spills
    1.4080e-02,  // bluestein_spills
    1.8773e-03,  // short_runs_along
    3.5200e-03,  // short_runs_across
    1.8773e-03,  // cached_short_runs
    2.3467e-01,  // misaligned_writes
    5.6320e-02,  // misaligned
    2.3467e-02,  // few_blocks
    3.2853e-02,  // few_staging_blocks
    4.6933e+00,  // few_warps
    1.8773e+02,  // few_convolving_warps
    4.6933e+01,  // few_round_trip_warps
    1.5019e-01,  // small_blocks
    4.2240e-04,  // words_held
    4.6933e-04,  // uneven_radices
    1.5000e+00,  // thread_instructions
    6.0000e+01,  // passes
    1.4080e-03,  // first_wave_arithmetic
    9.3867e-02,  // first_wave_transfer
    2.0000e+02,  // cached_waves
    3.0000e-03,  // exchanges
    1.0000e-02,  // cached_exchanges
    2.0000e-04,  // unshared_arithmetic
    3.0000e+01,  // few_loads
    2.0000e-02,  // double_reads
    1.0000e+02,  // fused_tiles
    3.0000e+00,  // tiles
    2.0000e-01,  // tiny_tiles
    1.0000e-03,  // uncapped_words
};

}  // namespace stockham
