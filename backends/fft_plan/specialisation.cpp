#include "fft_plan/specialisation.hpp"

#include <algorithm>
#include <array>

#include "gpugauge/device.hpp"

namespace gpugauge::fft {
namespace {

constexpr std::array source_names{"complex",        "real",     "half_spectrum", "packed_spectrum",
                                  "packed_columns", "row_pair", "spectrum_pair"};
constexpr std::array sink_names{"complex",         "real",     "half_spectrum",
                                "packed_spectrum", "row_pair", "spectrum_pair"};

Constants memory_constants(const Stage& stage, const Tables& tables) {
  const std::size_t points = stage.parts * stage.length * stage.rest;
  return {{"line_length", stage.length},
          {"parts", stage.parts},
          {"active_parts", stage.active_parts()},
          {"rest", stage.rest},
          {"columns", stage.columns},
          {"real_length", stage.real_length},
          {"pairs_rows", stage.pairs_rows()},
          {"in_pitch", stage.in.row_pitch},
          {"in_points", stage.in.points},
          {"pads_input", stage.in.points < points},
          {"conjugates_input", stage.in.conjugates},
          {"weighs_input", stage.in.weights != Weights::none},
          {"out_pitch", stage.out.row_pitch},
          {"out_points", stage.out.points},
          {"cuts_output", stage.out.points < points},
          {"conjugates_output", stage.out.conjugates},
          {"weighs_output", stage.out.weights != Weights::none},
          {"writes_decibels", stage.writes_decibels},
          {"part_by_butterfly_table", tables.part_by_butterfly},
          {"part_by_leg_table", tables.part_by_leg},
          {"real_twiddle_table", tables.real_twiddles},
          {"in_weight_table", tables.in_weights},
          {"out_weight_table", tables.out_weights},
          {"chirp_table", tables.chirp},
          {"filter_table", tables.filter}};
}

Constants block_constants(const Stage& stage, const SharedLayout& layout) {
  const Schedule& schedule = stage.schedule;
  return {{"size", schedule.size()},
          {"passes", schedule.radices.size()},
          {"points_held", schedule.points_held()},
          {"line_threads", schedule.line_threads},
          {"tile_lines", schedule.tile_lines},
          {"threads", schedule.threads()},
          {"convolves", schedule.convolves},
          {"turns", schedule.exchange_turns},
          {"stages_input", schedule.stages_input},
          {"stages_output", schedule.stages_output},
          {"untangles", stage.untangles()},
          {"line_pitch", layout.line_pitch},
          {"natural_pitch", layout.natural_pitch},
          {"cells", layout.cells}};
}

std::vector<Constants> pass_constants(const Stage& stage, const SharedLayout& layout,
                                      const Tables& tables) {
  const Schedule& schedule = stage.schedule;
  std::vector<Constants> passes;
  std::size_t done = 1;
  for (const std::size_t radix : schedule.radices) {
    const bool is_first = passes.empty();
    const PassTwiddles& twiddles = tables.passes[passes.size()];
    const std::size_t butterflies = schedule.size() / radix;
    passes.push_back({{"radix", radix},
                      {"done", done},
                      {"butterflies", butterflies},
                      {"rounds", blocks_for(butterflies, schedule.line_threads)},
                      {"across", is_first ? stage.reads_across() : stage.writes_across()},
                      {"leg_pitch", is_first ? layout.digit_pitch : butterflies / done},
                      {"twiddle_table", twiddles.offset},
                      {"twiddle_step", twiddles.step}});
    done *= radix;
  }
  return passes;
}

}  // namespace

Specialisation specialise(const Stage& stage, const Limits& limits) {
  const SharedLayout layout = shared_layout(stage, limits);
  Tables tables = make_tables(stage);
  Constants constants = memory_constants(stage, tables);
  for (auto& constant : block_constants(stage, layout)) constants.push_back(std::move(constant));
  std::vector<Constants> passes = pass_constants(stage, layout, tables);
  const std::size_t row_span =
      std::max({stage.in.row_pitch, stage.out.row_pitch, stage.lines_in(1) * stage.length});
  return {.stage = stage,
          .tables = std::move(tables),
          .shared_bytes = shared_bytes(stage, layout),
          .has_wide_offsets = (stage.rows + 1) * row_span >= std::size_t{1} << 30U,
          .source = source_names.at(static_cast<std::size_t>(stage.source)),
          .sink = sink_names.at(static_cast<std::size_t>(stage.sink)),
          .constants = std::move(constants),
          .passes = std::move(passes)};
}

}  // namespace gpugauge::fft
