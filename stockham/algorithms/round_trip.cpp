// The middle of a convolution: the last stage of a transform, the product with a filter, and the
// first stage of the inverse. The filter is the caller's, or that of Bluestein's algorithm over
// whole stages. Arithmetic and shared memory bound it.

#include "algorithm.hpp"
#include "tables.hpp"

namespace stockham::algorithms::round_trip {
namespace {

constexpr int kernel_line = __LINE__ + 1;
constexpr const char* kernel = R"kernel(
INLINE void transform_lines(Complex* v, Job job, SHARED Cell* cells) {
  OF(forward, LAST)(v, job, cells, 0);
  const Line line = line_of(job, LINE(LAST));
  FOR_POINTS(LAST) {
    const Index k = (Index)POINT(LAST) * PARTS + line.part;
#if FILTER_IS_A_TABLE
    const Complex filter = table(job, FILTER_TABLE + k);
#else
    const Complex filter = REAL_LENGTH > 0 ? mirrored(filter_bin(job, line, lower_bin(k)), k)
                                           : filter_bin(job, line, k);
#endif
    v[SLOT(LAST)] = conjugate(multiply(v[SLOT(LAST)], filter));
  }
  OF(transposed, LAST)(v, job, cells, 0);
}
)kernel";

std::vector<std::size_t> lengths(const Stage& stage) {
  if (!stage.is_round_trip() || rough_part(stage.line_points()) > 1) return {};
  return {stage.length};
}

/// A long filter comes from L2, and a thread that is short of registers waits for each bin.
Work work(const Stage& stage, const Schedule& schedule, Work passes) {
  const double words = ratio(schedule.points_held() * stage.complex_bytes(), 4);
  const double waiting = stage.writes_across() ? 2 * std::max(words - 32, 0.0) : 0;
  return {2 * passes.instructions + 8 + waiting, 2 * passes.exchanges};
}

void add_tables(const Stage& stage, Tables& tables) {
  const bool is_chirp = stage.filter.use == Filtering::chirp_round_trip;
  tables.constants.emplace_back("FILTER_IS_A_TABLE", is_chirp);
  if (!is_chirp) return;
  tables.precisely([&]<class Precise>(Precise) {
    const auto filter = chirp_filter<Precise>(stage.chirp_length, stage.parts * stage.length);
    tables.append("FILTER_TABLE", filter.size(), [&](std::size_t k) { return filter[k]; });
  });
}

std::string source(const Stage& /*stage*/) {
  return code_at("round_trip.cpp", kernel_line, kernel);
}

}  // namespace

extern const Algorithm algorithm{.name = " and back",
                                 .lengths = lengths,
                                 .source = source,
                                 .transposes = true,
                                 .add_tables = add_tables,
                                 .work = work};

}  // namespace stockham::algorithms::round_trip
