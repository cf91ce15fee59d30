#include <set>

#include "kernel_files.hpp"
#include "planner.hpp"
#include "tables.hpp"
#include "text.hpp"

namespace stockham {
namespace {

/// Fewer would read and write in runs too short for device memory.
constexpr std::size_t least_lanes = 16;

std::string file(std::string_view name) { return code_at(name, 1, kernel_files().at(name)); }

std::string definition(const std::string& name, const std::string& value,
                       const char* parameters = "") {
  return text_of("#undef ", name, "\n#define ", name, parameters, " ", value, "\n");
}

std::string definitions(const Constants& constants) {
  std::string text;
  for (const auto& [name, value] : constants) text += definition(name, text_of(value));
  return text;
}

template <class Enum>
std::size_t number_of(Enum value) {
  return static_cast<std::size_t>(value);
}

/// The enumerators that the kernel names.
Constants enumerators() {
  return {{"REAL", number_of(Form::real)},
          {"PACKED_REAL", number_of(Form::packed_real)},
          {"HALF_SPECTRUM", number_of(Form::half_spectrum)},
          {"PACKED_SPECTRUM", number_of(Form::packed_spectrum)},
          {"PACKED_COLUMNS", number_of(Form::packed_columns)},
          {"LOWER_PARTS", number_of(Form::lower_parts)},
          {"ROW_PAIR", number_of(Form::row_pair)},
          {"SPECTRUM_PAIR", number_of(Form::spectrum_pair)},
          {"F32", number_of(Type::f32)},
          {"F64", number_of(Type::f64)},
          {"F16", number_of(Type::f16)},
          {"BF16", number_of(Type::bf16)},
          {"NORMAL", number_of(Caching::normal)},
          {"ONCE", number_of(Caching::once)},
          {"FRESH", number_of(Caching::fresh)},
          {"COHERENT", number_of(Caching::coherent)}};
}

/// The offset of element `index` of some axes. The slowest one's extent is left out.
std::string offset_in(const Dimensions& axes, const char* index) {
  std::string text;
  std::size_t faster = 1;
  for (std::size_t i = axes.size(); i-- > 1; faster *= axes[i].extent) {
    text += text_of(index, " / ", faster, " % ", axes[i].extent, " * ", axes[i].stride, " + ");
  }
  return text_of(text, index, " / ", faster, " * ", axes.front().stride);
}

/// The macro that says where a line begins.
std::string start_definition(const std::string& name, const Dimensions& rows,
                             const Dimensions& columns) {
  return definition(
      name,
      text_of("(", offset_in(rows, "line.row"), " + ", offset_in(columns, "line.column"), ")"),
      "(line)");
}

std::string filter_definitions(const Filter& filter, bool in_f64) {
  return start_definition("FILTER_START", filter.rows, filter.columns) +
         definition("FILTER_SCALE", real_literal(filter.scale, in_f64)) +
         definitions({{"FILTER_TYPE", number_of(filter.type)}, {"FILTER_STRIDE", filter.stride}});
}

std::string view_definitions(const std::string& name, const View& view, const Stage& stage) {
  const auto is_even = [](const Dimension& axis) {
    return axis.extent == 1 || axis.stride % 2 == 0;
  };
  const bool has_aligned_pairs =
      view.is_aligned && view.stride == 1 && view.extent.value_or(0) % 2 == 0 &&
      std::ranges::all_of(view.rows, is_even) && std::ranges::all_of(view.columns, is_even);
  return start_definition(name + "START", view.rows, view.columns) +
         definition(name + "SCALE", real_literal(view.scale, stage.computes_in_f64)) +
         definitions({{name + "TYPE", number_of(view.type)},
                      {name + "STRIDE", view.stride},
                      {name + "EXTENT", view.extent.value_or(0)},
                      {name + "HAS_ALIGNED_PAIRS", has_aligned_pairs},
                      {name + "NUMBER_BYTES", view.number_bytes()},
                      {name + "ROW_STRIDE", view.rows.back().stride},
                      {name + "ROW_BYTES", view.row_bytes()},
                      {name + "FORM", number_of(view.form)},
                      {name + "POINTS", view.points},
                      {name + "IS_CUT", view.points < stage.parts * stage.length * stage.rest},
                      {name + "CONJUGATES", view.conjugates},
                      {name + "HAS_WEIGHTS", view.weights != Weights::none}});
}

/// Where a round trip reads along lines and writes across them, it ends in a copy of the first
/// pass whose threads lie the other way.
std::size_t final_pass(const Stage& stage) {
  const std::size_t passes = stage.schedule.radices.size();
  if (!stage.schedule.algorithm->transposes) return passes - 1;
  return passes > 1 && stage.reads_across() != stage.writes_across() ? passes : 0;
}

/// How many threads go side by side through `count` things of a row, for the fewest rounds. See
/// FOR_TILE in kernel/common.cl.
std::size_t lanes_for(const Stage& stage, std::size_t count) {
  const Schedule& schedule = stage.schedule;
  if (stage.columns > 1) return schedule.line_threads;
  const bool is_plane = stage.plane_rows > 1;
  const std::size_t threads = is_plane ? schedule.line_threads : schedule.threads();
  const std::size_t rows = is_plane ? stage.plane_rows : schedule.tile_lines;
  const auto rounds = [&](std::size_t lanes) {
    return divide_up(rows, threads / lanes) * divide_up(count, lanes);
  };
  std::size_t best = std::min(count, threads);
  for (std::size_t lanes = best; lanes >= least_lanes; --lanes) {
    if (rounds(lanes) < rounds(best)) best = lanes;
  }
  return best;
}

Constants stage_constants(const Stage& stage, const SharedLayout& layout) {
  const Schedule& schedule = stage.schedule;
  const std::size_t last = schedule.radices.size() - 1;
  const std::size_t writes = stage.untangles() ? divide_up(stage.length, 2) : stage.length;
  return {{"LINE_LENGTH", stage.length},
          {"WRITES", writes},
          {"READ_LANES", lanes_for(stage, stage.length)},
          {"WRITE_LANES", lanes_for(stage, writes)},
          {"PARTS", stage.parts},
          {"ACTIVE_PARTS", stage.active_parts()},
          {"LOWER_PARTS_READ", lower_parts_of(stage.length * stage.rest)},
          {"REST", stage.rest},
          {"COLUMNS", stage.columns},
          {"PLANE_ROWS", stage.plane_rows},
          {"INNER_LENGTH", stage.inner_length},
          {"SHARED_PLANE_ROWS", stage.shared_axis.plane_rows},
          {"REAL_LENGTH", stage.real_length},
          {"PAIRS_ROWS", stage.pairs_rows()},
          {"PAIR_GROUP_ROWS", stage.pairing.group_rows},
          {"PAIR_DISTANCE", stage.pairing.distance},
          {"UNTANGLES", stage.untangles()},
          {"WRITES_DECIBELS", stage.writes_decibels},
          {"HAS_WINDOW", stage.in.window != Window::none},
          {"FILTERS_ON_READING", stage.filter.use == Filtering::on_reading},
          {"SIZE", schedule.size()},
          {"LAST", last},
          {"FINAL", final_pass(stage)},
          {"POINTS_HELD", schedule.points_held() + schedule.spare_slots},
          {"LINE_THREADS", schedule.line_threads},
          {"TILE_LINES", schedule.tile_lines},
          {"THREADS", schedule.threads()},
          {"TURNS", schedule.exchange_turns},
          {"STAGES_INPUT", schedule.stages_input},
          {"STAGES_OUTPUT", schedule.stages_output},
          {"SHARES_COLUMN_READS", schedule.shares_column_reads},
          {"ROW_PITCH", layout.row_pitch},
          {"NATURAL_PITCH", layout.natural_pitch},
          {"CELLS", layout.cells}};
}

std::string passes_source(const Stage& stage, const SharedLayout& layout) {
  const Schedule& schedule = stage.schedule;
  std::string text;
  const std::vector<Pass> passes = passes_of(stage, layout);
  for (std::size_t pass = 0; pass < passes.size(); ++pass) {
    const auto add = [&](std::size_t number, bool across) {
      const Pass& own = passes[pass];
      Constants constants{{"RADIX", own.radix},
                          {"DONE", own.done},
                          {"BUTTERFLIES", own.butterflies},
                          {"ROW_REST", own.row_rest},
                          {"FASTER", own.faster},
                          {"HAS_REST_FIRST", layout.has_rest_first[pass]},
                          {"LEG_ROWS", own.leg_rows},
                          {"ROW_LEGS", own.row_legs()},
                          {"LEG_ROW_PITCH", own.leg_row_pitch},
                          {"ROUNDS", divide_up(own.butterflies, schedule.line_threads)},
                          {"ACROSS", across},
                          {"LEG_PITCH", own.leg_pitch}};
      for (auto& constant : constants) constant.first += text_of("_", number);
      const std::size_t previous = pass == 0 ? 0 : pass - 1;
      const bool ends_next = pass == 1 && schedule.algorithm->transposes;
      constants.insert(constants.end(), {{"PASS", number},
                                         {"TABLES", pass},
                                         {"PREVIOUS", previous},
                                         {"WAY_BACK", ends_next ? final_pass(stage) : previous}});
      text += definitions(constants) + file("pass.cl");
    };
    add(pass, pass == 0 ? stage.reads_across() : stage.writes_across());
    if (pass == 0 && final_pass(stage) == schedule.radices.size()) {
      add(final_pass(stage), stage.writes_across());
    }
  }
  return text;
}

Constants fusion_constants(const Launch& launch, const Fusion& fusion, std::size_t number) {
  const std::size_t last = launch.stages.size() - 1;
  const std::size_t previous = number == 0 ? 0 : number - 1;
  std::vector<std::size_t> tiles_before{0};
  for (std::size_t i = 0; i <= last; ++i) {
    tiles_before.push_back(tiles_before[i] + launch.group_tiles(i));
  }
  return {{"LAG", fusion.lag},
          {"RING_GROUPS", fusion.ring_groups},
          {"GROUP_UNITS", fusion.group_units},
          {"UNIT_ROWS", launch.stages[number].rows / launch.units()},
          {"STEP_TILES", tiles_before.back()},
          {"FIRST_TILE", tiles_before[number]},
          {"GROUP_TILES", launch.group_tiles(number)},
          {"PREVIOUS_TILES", launch.group_tiles(previous)},
          {"NEXT_TILES", launch.group_tiles(std::min(number + 1, last))},
          {"IN_GROUP_BYTES", launch.group_bytes(previous)},
          {"OUT_GROUP_BYTES", launch.group_bytes(number)},
          {"IN_RING", launch.ring_offset_bytes(previous)},
          {"OUT_RING", launch.ring_offset_bytes(number)},
          {"PROGRESS", launch.ring_offset_bytes(last)}};
}

std::string stage_source(const Launch& launch, std::size_t number, const Target& target,
                         Kernel& kernel) {
  const Stage& stage = launch.stages[number];
  const SharedLayout layout = shared_layout(stage, target);
  kernel.shared_bytes = std::max(kernel.shared_bytes, layout.bytes);
  const bool is_last = number + 1 == launch.stages.size();
  std::string text =
      definitions(stage_constants(stage, layout)) +
      definitions(append_tables(stage, kernel.tables)) + view_definitions("IN_", stage.in, stage) +
      view_definitions("OUT_", stage.out, stage) +
      definitions({{"STAGE", number},
                   {"READING", number_of(number == 0 ? launch.reading : Caching::fresh)},
                   {"WRITING", number_of(is_last ? launch.writing : Caching::normal)}});
  text += filter_definitions(stage.filter, stage.computes_in_f64);
  text += file("memory.cl") + passes_source(stage, layout) + file("slots.cl") +
          stage.schedule.algorithm->source(stage);
  if (stage.pairs_rows()) text += file("row_pairs.cl");
  text += file("stage.cl");
  if (!launch.fusion) return text;
  return text_of("namespace stage", number, " {\n", text,
                 definitions(fusion_constants(launch, *launch.fusion, number)), file("fusion.cl"),
                 "}\n");
}

/// Whether an offset or a line's number can pass 31 bits.
bool has_wide_offsets(const Stage& stage) {
  const auto span = [](const auto& array, std::size_t points) {
    std::size_t numbers = points * array.stride;
    for (const Dimension& axis : array.rows) numbers += axis.extent * axis.stride;
    for (const Dimension& axis : array.columns) numbers += axis.extent * axis.stride;
    return numbers;
  };
  return std::max({stage.lines_in(stage.rows + 1) * stage.line_points(),
                   span(stage.in, stage.in.points), span(stage.out, stage.out.points),
                   span(stage.filter, stage.parts * stage.length * stage.rest)}) >= std::size_t{1}
                                                                                        << 30U;
}

}  // namespace

Kernel write_kernel(const Launch& launch, const Target& target) {
  const bool in_f64 = launch.stages.front().computes_in_f64;
  Kernel kernel;
  std::set<std::pair<std::size_t, std::size_t>> butterflies;
  std::string stages;
  std::string any_stage = "#define ANY_STAGE(call) false";
  for (std::size_t number = 0; number < launch.stages.size(); ++number) {
    for (const Pass& pass : passes_of(launch.stages[number])) {
      butterflies.emplace(pass.radix, pass.leg_rows);
    }
    stages += stage_source(launch, number, target, kernel);
    any_stage += text_of(" || stage", number, "::call");
  }
  kernel.tables.emplace_back();  // a buffer cannot be empty

  std::string& text = kernel.source;
  text = definitions(enumerators());
  text += definitions(
      {{"IS_F64", in_f64},
       {"HAS_WIDE_OFFSETS", std::ranges::any_of(launch.stages, has_wide_offsets)},
       {"HAS_SHUFFLE", target.has_shuffle},
       {"HAS_ACCURATE_NATIVE_LOG2", target.has_accurate_native_log2},
       {"STAGES", launch.stages.size()},
       {"IS_REVERSED", launch.is_reversed},
       {"OVERWRITES", launch.from == launch.to},
       {"LAUNCH_THREADS", launch.threads()},
       {"RESIDENT_BLOCKS", launch.resident_blocks()},
       {"SHARED_POINTS", kernel.shared_bytes / launch.stages.front().complex_bytes()},
       {"KEEPS_TABLES", launch.keeps_tables},
       {"PREFETCH_TILES", launch.prefetch_tiles},
       {"PREFETCHED_TABLE_BYTES",
        launch.prefetches_tables ? std::min(kernel.tables.size() - 1, 128 * launch.threads()) : 0},
       {"STARTS_EARLY", launch.starts_early},
       {"LETS_NEXT_START", launch.lets_next_start}});
  text += definition("DECIBELS_PER_BIT", real_literal(10 * std::log10(2.0L), in_f64)) + any_stage +
          "\n";
  text += file(target.compiler == Compiler::nvrtc ? "cuda.cuh" : "opencl.cl");
  text += file("ptx.cl") + file("common.cl");
  for (const auto& [radix, rows] : butterflies) text += butterfly_source(radix, rows, in_f64);
  text += stages + file("launch.cl");
  return kernel;
}

}  // namespace stockham
