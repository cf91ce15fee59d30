// Bluestein's algorithm, for a line with a large prime factor: a convolution with a chirp.
//
// The line padded to twice the passes' size would be half zeros, so its even bins and its odd bins
// are convolved in turn, in half the memory. The way back is the transposed transform, so nothing
// is reordered. Arithmetic and shared memory bound it.

#include "algorithm.hpp"
#include "tables.hpp"

namespace stockham::algorithms::bluestein {
namespace {

constexpr int kernel_line = __LINE__ + 1;
constexpr const char* kernel = R"kernel(
INLINE void convolve_half(Complex* v, Job job, SHARED Cell* cells, int odd_bins) {
  OF(forward, LAST)(v, job, cells, odd_bins);
  GLOBAL const Complex* own_tables = job.tables + (PLACE(LAST) + odd_bins * SIZE);
  FOR_POINTS(LAST) {
    const Complex filter = ENTRY(own_tables, FILTER_TABLE, LAST);
    v[SLOT(LAST)] = conjugate(multiply(v[SLOT(LAST)], filter));
  }
  OF(transposed, LAST)(v, job, cells, odd_bins);
}

// The even bins' result takes the input's place in `held`.
INLINE void turn_to_odd_bins(Complex* v, Complex* held) {
  UNROLL for (int slot = 0; slot < ROUNDS_0 * RADIX_0; ++slot) {
    const Complex input = held[slot];
    held[slot] = v[slot];
    v[slot] = input;
  }
  FOR_BUTTERFLIES(0) shift_half_a_bin(v + round * RADIX_0);
}

INLINE void transform_lines(Complex* v, Job job, SHARED Cell* cells) {
  GLOBAL const Complex* own_tables = job.tables + PLACE(0);
  Complex held[POINTS_HELD];
  FOR_POINTS(0)
    held[SLOT(0)] = v[SLOT(0)] = multiply(v[SLOT(0)], ENTRY(own_tables, CHIRP_TABLE, 0));
  // A loop suits a block that has neighbours. Two copies need the cache hints, without which a
  // compiler would keep the first half's tables in registers for the second.
#if KEEPS_TABLES && RESIDENT_BLOCKS == 1 && !IS_F64
  convolve_half(v, job, cells, 0);
  turn_to_odd_bins(v, held);
  convolve_half(v, job, cells, 1);
#else
#pragma unroll 1
  for (int odd_bins = 0; odd_bins < 2; ++odd_bins) {
    convolve_half(v, job, cells, odd_bins);
    if (odd_bins) break;
    turn_to_odd_bins(v, held);
  }
#endif
  FOR_BUTTERFLIES(0) shift_half_a_bin(v + round * RADIX_0);
  FOR_POINTS(0) {
    v[SLOT(0)] = multiply(conjugate(v[SLOT(0)] + held[SLOT(0)]), ENTRY(own_tables, CHIRP_TABLE, 0));
  }
}
)kernel";

/// With more in each thread, it has too few warps and too much code to beat whole stages.
constexpr std::size_t most_words_held = 64;

std::vector<std::size_t> lengths(const Stage& stage) {
  if (rough_part(stage.length) == 1 || stage.parts > 1 || stage.plane_rows > 1) return {};
  return smooth_numbers(stage.length, stage.length + stage.length / 4);
}

/// A thread also holds its input, and then the first half of its result.
bool arrange(const Stage& stage, Schedule& schedule) {
  schedule.stages_input = false;
  schedule.stages_output = stage.untangles();
  schedule.waiting_points = schedule.points_in_pass(schedule.radices.front());
  schedule.other_registers += 8;
  return schedule.points_held() * stage.complex_bytes() / 4 <= most_words_held;
}

/// With NVIDIA's OpenCL the hint slows the halves where they stay a loop.
bool may_keep_tables(const Launch& launch, const Target& target) {
  return target.compiler != Compiler::nvidia_opencl ||
         (launch.resident_blocks() == 1 && !launch.stages.front().computes_in_f64);
}

Work work(const Stage& stage, const Schedule& schedule, Work passes) {
  const double padding = ratio(schedule.size(), stage.length);
  return {(4 * passes.instructions + 20) * padding, passes.exchanges * (4 * padding)};
}

/// It waits for tables and shared memory, which only other warps can hide.
PointTerms terms(const Stage& stage, const Schedule& schedule, double /*instructions*/) {
  return {{Term::few_convolving_warps,
           ratio(8, schedule.resident_blocks * schedule.threads() * stage.complex_bytes())}};
}

/// The chirp as [j], and its filter as [half][k].
void add_tables(const Stage& stage, Tables& tables) {
  const std::size_t size = stage.schedule.size();
  tables.append("CHIRP_TABLE", size, [&](std::size_t j) { return chirp(j, stage.length); });
  tables.precisely([&]<class Precise>(Precise) {
    const auto filter = chirp_filter<Precise>(stage.length, 2 * size);
    tables.append("FILTER_TABLE", 2 * size,
                  [&](std::size_t i) { return filter[i % size * 2 + i / size]; });
  });
}

/// A function `shift_half_a_bin(v)`, which multiplies each `v[j]` by exp(-πi·j / radix).
std::string half_bin_shift_source(std::size_t radix, bool in_f64) {
  std::string text = "INLINE void shift_half_a_bin(Complex* v) {\n";
  for (std::size_t j = 1; j < radix; ++j) {
    const std::complex<long double> root = root_of_unity(j, 2 * radix);
    const std::string point = text_of("v[", j, "]");
    text += text_of("  ", point, " = multiply_add(", point, ", ", real_literal(root.real(), in_f64),
                    ", times_i(", point, ") * ", real_literal(root.imag(), in_f64), ");\n");
  }
  return text + "}\n";
}

std::string source(const Stage& stage) {
  return half_bin_shift_source(stage.schedule.radices.front(), stage.computes_in_f64) +
         code_at("bluestein.cpp", kernel_line, kernel);
}

}  // namespace

extern const Algorithm algorithm{.name = " by Bluestein",
                                 .lengths = lengths,
                                 .source = source,
                                 .transposes = true,
                                 .has_least_radix_first = true,  // it sets how many points wait
                                 .twiddle_sets = 2,
                                 .arrange = arrange,
                                 .add_tables = add_tables,
                                 .may_keep_tables = may_keep_tables,
                                 .work = work,
                                 .terms = terms};

}  // namespace stockham::algorithms::bluestein
