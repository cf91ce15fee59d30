#pragma once

#include <array>

// scripts/fit_stockham.py rewrites these. cost.cpp says what each weighs.
// short_runs_along is 1.5 times its fitted value, with which real rows of 256 points would get a
// slow plan on OpenCL.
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
  round_trip_words,
  round_trip_radices,
  filter_reads,
  fused_short_runs,
  mirrored_short_runs,
  cluster_transfer,
  cluster_arithmetic,
  cluster_exchanges,
  cluster_short_runs,
  few_cluster_blocks,
  large_clusters,
  idle_cluster_blocks,
  remote_writes,
  remote_reads,
};

inline constexpr std::array cost_weights{
    3.5014e+03,  // launch
    1.1964e+03,  // early_launch
    6.0901e-01,  // memory_transfer
    3.6483e-01,  // cached_transfer
    1.8560e-01,  // fused_transfer
    1.6872e-03,  // exposed_arithmetic
    2.8831e-05,  // arithmetic
    1.6419e-03,  // cached_arithmetic
    1.5793e-04,  // fused_arithmetic
    1.7763e-03,  // spills
    6.1084e-04,  // bluestein_spills
    2.7000e-03,  // short_runs_along
    3.1998e-03,  // short_runs_across
    2.3500e-02,  // cached_short_runs
    3.1021e-02,  // misaligned_writes
    2.2797e-02,  // misaligned
    1.4879e-03,  // few_blocks
    3.9015e-02,  // few_staging_blocks
    6.3376e+00,  // few_warps
    1.2434e+02,  // few_convolving_warps
    2.0477e+01,  // few_round_trip_warps
    6.6925e-02,  // small_blocks
    4.0479e-04,  // words_held
    3.6182e-05,  // uneven_radices
    9.5341e-01,  // thread_instructions
    4.8876e+01,  // passes
    2.0029e-04,  // first_wave_arithmetic
    9.9400e-03,  // first_wave_transfer
    1.0055e+02,  // cached_waves
    1.4755e-02,  // exchanges
    5.3278e-03,  // cached_exchanges
    1.2441e-03,  // unshared_arithmetic
    9.1364e+00,  // few_loads
    3.8306e-02,  // double_reads
    5.8310e+02,  // fused_tiles
    5.1590e-01,  // tiles
    9.0049e-03,  // tiny_tiles
    4.6603e-03,  // uncapped_words
    2.7280e-03,  // runs_across
    3.6340e-03,  // distant_runs
    2.3573e-01,  // large_rings
    4.2073e-01,  // few_fused_blocks
    9.5664e-04,  // rader_arithmetic
    1.1964e-01,  // rader_lines
    1.3586e-01,  // round_trip_words
    1.2573e-01,  // round_trip_radices
    4.1165e-01,  // filter_reads
    6.8488e-02,  // fused_short_runs
    7.9704e-02,  // mirrored_short_runs
    2.5000e-01,  // cluster_transfer
    1.0000e-03,  // cluster_arithmetic
    1.0000e-02,  // cluster_exchanges
    1.0000e-02,  // cluster_short_runs
    1.5000e-01,  // few_cluster_blocks
    5.0000e-03,  // large_clusters
    2.0000e-01,  // idle_cluster_blocks
    3.0000e-02,  // remote_writes
    3.0000e-02,  // remote_reads
};

}  // namespace stockham
