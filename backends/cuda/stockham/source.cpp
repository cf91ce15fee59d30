#include "source.hpp"

#include <fmt/core.h>

#include <array>
#include <set>

#include "fft_plan/butterflies.hpp"

namespace gpugauge::cuda {
namespace {

std::string members(const fft::Constants& constants) {
  std::string text;
  for (const auto& [name, value] : constants) {
    text += fmt::format("  static constexpr auto {} = {};\n", name, value);
  }
  return text;
}

std::string enumerator(std::string_view name, std::string_view type, std::string_view value) {
  return fmt::format("  static constexpr auto {} = {}::{};\n", name, type, value);
}

std::string caching(std::string_view name, fft::Caching value) {
  constexpr std::array names{"normal", "once", "fresh", "lasting"};
  return enumerator(name, "Caching", names.at(static_cast<std::size_t>(value)));
}

std::string stage_struct(const fft::Launch& launch, const fft::Specialisation& stage,
                         std::size_t number) {
  const bool is_first = number == 0;
  const bool is_last = number + 1 == launch.stages.size();
  std::string text = fmt::format("struct Stage{} {{\n", number) + members(stage.constants) +
                     members({{"prefetch_tiles", launch.prefetch_tiles},
                              {"resident_blocks", launch.resident_blocks()},
                              {"in_row_bytes", stage.stage.in_row_bytes()}}) +
                     enumerator("source", "Source", stage.source) +
                     enumerator("sink", "Sink", stage.sink) +
                     caching("reading", is_first ? launch.reading : fft::Caching::fresh) +
                     caching("writing", is_last ? launch.writing : fft::Caching::normal) +
                     caching("table_reading", launch.table_reading) +
                     "  template <int> struct PassConstants;\n};\n";
  for (std::size_t pass = 0; pass < stage.passes.size(); ++pass) {
    text += fmt::format("template <> struct Stage{}::PassConstants<{}> {{\n{}}};\n", number, pass,
                        members(stage.passes[pass]));
  }
  return text;
}

fft::Constants launch_constants(const fft::Launch& launch) {
  fft::Constants constants{{"threads", launch.threads()},
                           {"resident_blocks", launch.resident_blocks()}};
  if (!launch.fusion) return constants;
  const fft::Fusion& fusion = *launch.fusion;
  const fft::Stage& first = launch.stages.front();
  const fft::Stage& second = launch.stages.back();
  constants.insert(constants.end(),
                   {{"first_rows", fusion.first_rows},
                    {"second_rows", fusion.second_rows},
                    {"first_tiles", first.tiles_in(fusion.first_rows)},
                    {"second_tiles", second.tiles_in(fusion.second_rows)},
                    {"group_in_bytes", fusion.first_rows * first.in_row_bytes()},
                    {"group_out_bytes", fusion.second_rows * second.out_row_bytes()},
                    {"group_ring_bytes", launch.group_ring_bytes()},
                    {"lag", fusion.lag},
                    {"ring_groups", fusion.ring_groups}});
  return constants;
}

}  // namespace

std::string stockham_source(const fft::Launch& launch,
                            const std::vector<fft::Specialisation>& stages) {
  const bool is_f64 = launch.stages.front().is_f64;
  const bool is_wide = stages.front().has_wide_offsets || stages.back().has_wide_offsets;
  std::string text = fmt::format(
      "using Real = {0};\nusing RealPair = {0}2;\nusing Index = {1};\n"
      "using Unsigned = unsigned {1};\n#include \"passes.cuh\"\n",
      is_f64 ? "double" : "float", is_wide ? "long long" : "int");
  std::set<std::size_t> radices;
  for (std::size_t number = 0; number < stages.size(); ++number) {
    text += stage_struct(launch, stages[number], number);
    radices.insert(launch.stages[number].schedule.radices.begin(),
                   launch.stages[number].schedule.radices.end());
  }
  for (const std::size_t radix : radices) {
    text += fmt::format("template <> INLINE void butterfly<{}>(Complex* v) {{\n{}}}\n", radix,
                        fft::butterfly_source(radix, is_f64));
    text += fmt::format("template <> INLINE void shift_half_a_bin<{}>(Complex* v) {{\n{}}}\n",
                        radix, fft::half_bin_shift_source(radix, is_f64));
  }
  return text + fmt::format("struct Launch {{\n{}}};\n#include \"launch_{}.cuh\"\n",
                            members(launch_constants(launch)), launch.fusion ? "fused" : "one");
}

}  // namespace gpugauge::cuda
