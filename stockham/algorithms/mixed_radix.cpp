// The plain transform, for a line whose prime factors all have a butterfly: the passes, once.

#include "algorithm.hpp"

namespace stockham::algorithms::mixed_radix {
namespace {

constexpr int kernel_line = __LINE__ + 1;
constexpr const char* kernel = R"kernel(
INLINE void transform_lines(Complex* v, Job job, SHARED Cell* cells) {
  OF(forward, LAST)(v, job, cells, 0);
}
)kernel";

std::vector<std::size_t> lengths(const Stage& stage) {
  if (stage.is_round_trip() || rough_part(stage.line_points()) > 1) return {};
  return {stage.length};
}

std::string source(const Stage& /*stage*/) {
  return code_at("mixed_radix.cpp", kernel_line, kernel);
}

}  // namespace

extern const Algorithm algorithm{.name = "", .lengths = lengths, .source = source};

}  // namespace stockham::algorithms::mixed_radix
