// Rader's algorithm, for a line of prime length. Taken in the order of a generator's powers, the
// points other than 0 make a cyclic correlation of one point fewer, whose results are the bins in
// that same order. Shared memory bounds it.

#include "algorithm.hpp"
#include "tables.hpp"

namespace stockham::algorithms::rader {
namespace {

constexpr int kernel_line = __LINE__ + 1;
constexpr const char* kernel = R"kernel(
// The points are reordered in shared memory, so threads simply read them side by side.
#undef FOR_INPUTS
#undef INPUT_SLOT
#undef INPUT_ROW
#undef INPUT_POINT
#define INPUT_SLOT slot
#define INPUT_ROW 0
#define INPUT_POINT (PLACE(0) + slot * LINE_THREADS)
#define FOR_INPUTS                                             \
  UNROLL for (int slot = 0; slot * LINE_THREADS < LINE_LENGTH; \
              ++slot) if ((slot + 1) * LINE_THREADS <= LINE_LENGTH || INPUT_POINT < LINE_LENGTH)

// Where point 0 waits, and then bin 0. Only a line's first thread uses it.
#define ZEROTH (POINTS_HELD - 1)

// The cell of the generator's power for POINT, in a line in its natural order.
#define ORDERED_CELL(order)                                                   \
  cells[LINE(0) * NATURAL_PITCH +                                             \
        LOAD(NORMAL, (GLOBAL const ushort*)(job.tables + ORDER_TABLE) + PLACE(0) + \
                    (order * SIZE + round * LINE_THREADS + leg * BUTTERFLIES_0))]

INLINE void reorder_inputs(Complex* v, Job job, SHARED Cell* cells) {
  Complex inputs[POINTS_HELD];
  FOR_INPUTS inputs[INPUT_SLOT] = v[INPUT_SLOT];
  UNROLL for (int turn = 0; turn < TURNS; ++turn) {
    FOR_INPUTS cells[LINE(0) * NATURAL_PITCH + INPUT_POINT] = cell_of(inputs[INPUT_SLOT], turn);
    SYNCHRONISE();
    FOR_POINTS(0) v[SLOT(0)] = with_cell(v[SLOT(0)], turn, ORDERED_CELL(0));
    SYNCHRONISE();
  }
  v[ZEROTH] = inputs[0];
}

INLINE void transform_lines(Complex* v, Job job, SHARED Cell* cells) {
  reorder_inputs(v, job, cells);
  OF(forward, LAST)(v, job, cells, 0);
  const Complex first_point = PLACE(0) == 0 ? v[ZEROTH] : COMPLEX(0, 0);
  v[ZEROTH] = first_point + v[0];
  GLOBAL const Complex* own_tables = job.tables + PLACE(LAST);
  FOR_POINTS(LAST) v[SLOT(LAST)] = multiply(v[SLOT(LAST)], ENTRY(own_tables, FILTER_TABLE, LAST));
  // What is added to the spectrum's mean reaches every bin.
  v[0] = v[0] + first_point;
  OF(transposed, LAST)(v, job, cells, 0);
}

#undef PUT_RESULTS
#define PUT_RESULTS                                                \
  FOR_POINTS(0) ORDERED_CELL(1) = cell_of(v[SLOT(0)], turn);       \
  if (PLACE(0) == 0) cells[LINE(0) * NATURAL_PITCH] = cell_of(v[ZEROTH], turn)
)kernel";

std::vector<std::size_t> lengths(const Stage& stage) {
  const bool is_whole_line = stage.parts == 1 && stage.rest == 1 && stage.plane_rows == 1;
  const bool is_large_prime =
      rough_part(stage.length) > 1 && prime_factors(stage.length).size() == 1;
  if (!is_whole_line || !is_large_prime || rough_part(stage.length - 1) > 1) return {};
  return {stage.length - 1};
}

bool arrange(const Stage& /*stage*/, Schedule& schedule) {
  schedule.stages_input = false;
  schedule.stages_output = true;
  schedule.spare_slots = 1;
  return true;
}

/// Reordering meets bank conflicts, and takes about twice as long each way as an exchange.
Work work(const Stage& /*stage*/, const Schedule& /*schedule*/, Work passes) {
  return {2 * passes.instructions + 8 + passes.exchange_instructions, 2 * passes.exchanges + 3};
}

PointTerms terms(const Stage& /*stage*/, const Schedule& /*schedule*/, double instructions) {
  return {{Term::rader_arithmetic, instructions}};
}

/// The powers modulo a prime, from 0 up, of its least generator: every number from 1 to prime - 1.
std::vector<std::size_t> generator_powers(std::size_t prime) {
  std::vector<std::size_t> powers{1};
  for (std::size_t base = 2; powers.size() < prime - 1; ++base) {
    powers = {1};
    while (powers.back() * base % prime != 1) powers.push_back(powers.back() * base % prime);
  }
  return powers;
}

/// What a spectrum is multiplied by: the inverse transform of the roots of unity, in that order.
template <class Precise>
std::vector<std::complex<Precise>> rader_filter(const std::vector<std::size_t>& order) {
  const std::size_t prime = order.size() + 1;
  std::vector<std::complex<Precise>> filter;
  filter.reserve(order.size());
  for (const std::size_t power : order) {
    filter.emplace_back(root_of_unity(power, prime) / static_cast<long double>(prime - 1));
  }
  transform_on_host(filter);
  std::reverse(filter.begin() + 1, filter.end());
  return filter;
}

/// The order is there twice, or a compiler would keep it in registers from reading to writing.
void add_tables(const Stage& stage, Tables& tables) {
  const std::vector<std::size_t> order = generator_powers(stage.length);
  tables.append_as<std::uint16_t>("ORDER_TABLE", 2 * order.size(),
                                  [&](std::size_t i) { return order[i % order.size()]; });
  tables.precisely([&]<class Precise>(Precise) {
    const auto filter = rader_filter<Precise>(order);
    tables.append("FILTER_TABLE", filter.size(), [&](std::size_t k) { return filter[k]; });
  });
}

std::string source(const Stage& /*stage*/) { return code_at("rader.cpp", kernel_line, kernel); }

}  // namespace

extern const Algorithm algorithm{.name = " by Rader",
                                 .lengths = lengths,
                                 .source = source,
                                 .transposes = true,
                                 .arrange = arrange,
                                 .add_tables = add_tables,
                                 .work = work,
                                 .terms = terms};

}  // namespace stockham::algorithms::rader
