// A line that is two axes: the few phases of a shared axis, and the whole axis after that. A grid
// is thereby two stages, even where one of its planes would not fit a block or would leave most of
// the card idle. The first pass does the phases within its butterfly, so they cost no exchange.

#include "algorithm.hpp"

namespace stockham::algorithms::two_axes {
namespace {

constexpr int kernel_line = __LINE__ + 1;
constexpr const char* kernel = R"kernel(
#undef INPUT_POINT
#define INPUT_POINT ((BUTTERFLY(0) + leg / INNER_LENGTH * BUTTERFLIES_0) * INNER_LENGTH + leg % INNER_LENGTH)

// Written so that the compiler sees which legs share a twiddle.
#define OUTPUT_PHASE \
  (((uint)BUTTERFLY(LAST) % INNER_LENGTH + leg * OF(BUTTERFLIES, LAST) % INNER_LENGTH) % INNER_LENGTH)

INLINE void transform_lines(Complex* v, Job job, SHARED Cell* cells) {
  const Line line = line_of(job, LINE(0));
  FOR_POINTS(0) {
    if (IN_HAS_WEIGHTS && leg % INNER_LENGTH > 0)
      v[SLOT(0)] = multiply(v[SLOT(0)], weight(job, IN_WEIGHT_TABLE, line, leg % INNER_LENGTH));
  }
  OF(forward, LAST)(v, job, cells, 0);
  FOR_POINTS(LAST) {
    if (OUT_HAS_WEIGHTS)
      v[SLOT(LAST)] = multiply(v[SLOT(LAST)], weight(job, OUT_WEIGHT_TABLE, line, OUTPUT_PHASE));
  }
}
)kernel";

std::vector<std::size_t> lengths(const Stage& stage) {
  if (rough_part(stage.length) > 1) return {};
  return {stage.length};
}

bool arrange(const Stage& stage, Schedule& schedule) {
  std::vector<std::size_t>& radices = schedule.radices;
  const auto first = std::ranges::find_if(
      radices, [&](std::size_t radix) { return radix % stage.inner_length == 0; });
  if (first == radices.end()) return false;
  std::rotate(radices.begin(), first, first + 1);
  return true;
}

std::string source(const Stage& /*stage*/) { return code_at("two_axes.cpp", kernel_line, kernel); }

}  // namespace

extern const Algorithm algorithm{.name = " in two axes",
                                 .lengths = lengths,
                                 .source = source,
                                 .has_two_axes = true,
                                 .arrange = arrange};

}  // namespace stockham::algorithms::two_axes
