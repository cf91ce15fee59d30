#include "source.hpp"

#include <fmt/core.h>

#include <cctype>

#include "embedded/cells_cl.hpp"
#include "embedded/complex_cl.hpp"
#include "embedded/memory_cl.hpp"
#include "embedded/pass_cl.hpp"
#include "embedded/row_pairs_cl.hpp"
#include "embedded/stage_cl.hpp"
#include "fft_plan/butterflies.hpp"

namespace gpugauge::opencl {
namespace {

constexpr std::string_view f32_prelude = R"(
typedef float Real;
typedef float2 Complex;
#define SMALLEST_NORMAL FLT_MIN
#define DECIBELS_PER_BIT 3.0102999566398120f
#define ENERGY_EXPONENT 55
)";

constexpr std::string_view f64_prelude = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
typedef double2 Complex;
#define SMALLEST_NORMAL DBL_MIN
#define DECIBELS_PER_BIT 3.0102999566398120
#define ENERGY_EXPONENT 500
)";

std::string upper_case(std::string name) {
  for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
  return name;
}

std::string definitions(const fft::Constants& constants, const std::string& suffix) {
  std::string text;
  for (const auto& [name, value] : constants) {
    text += fmt::format("#define {}{} {}\n", upper_case(name), suffix, value);
  }
  return text;
}

}  // namespace

std::string stockham_source(const fft::Specialisation& specialisation,
                            bool has_accurate_native_log2) {
  const fft::Stage& stage = specialisation.stage;
  const std::vector<std::size_t>& radices = stage.schedule.radices;
  std::string text(stage.is_f64 ? f64_prelude : f32_prelude);
  text += fmt::format(
      "typedef {0} Index;\ntypedef u{0} Unsigned;\n#define LOG2 {1}\n#define LAST {2}\n"
      "#define SOURCE SOURCE_{3}\n#define SINK SINK_{4}\n",
      specialisation.has_wide_offsets ? "long" : "int",
      has_accurate_native_log2 && !stage.is_f64 ? "native_log2" : "log2", radices.size() - 1,
      upper_case(specialisation.source), upper_case(specialisation.sink));
  text += definitions(specialisation.constants, "");
  text.append(embedded::complex_cl).append(embedded::memory_cl).append(embedded::cells_cl);
  text += fmt::format("INLINE void shift_half_a_bin(Complex* v) {{\n{}}}\n",
                      fft::half_bin_shift_source(radices.front(), stage.is_f64));
  for (std::size_t pass = 0; pass < radices.size(); ++pass) {
    text += definitions(specialisation.passes[pass], fmt::format("_{}", pass));
    text += fmt::format(
        "INLINE void butterfly_{0}(Complex* v) {{\n{1}}}\n"
        "#define PASS {0}\n#define PREVIOUS {2}\n{3}#undef PASS\n#undef PREVIOUS\n",
        pass, fft::butterfly_source(radices[pass], stage.is_f64), static_cast<int>(pass) - 1,
        embedded::pass_cl);
  }
  return text.append(embedded::row_pairs_cl).append(embedded::stage_cl);
}

}  // namespace gpugauge::opencl
