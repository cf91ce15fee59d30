#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "algorithm.hpp"

/// From a transform to the source of its kernels, in that order. Only the last part needs a device.
namespace stockham {

// transform.cpp

/// What a transform reads, writes or passes from one axis to the next.
struct Array {
  Type type = Type::f32;
  bool is_real = false;
  Dimensions axes{};
  /// Whether a real array begins where a complex number could.
  bool is_aligned = true;

  [[nodiscard]] std::vector<std::size_t> extents() const;
  [[nodiscard]] Need need() const;
};

Array dense(Type type, bool is_real, const std::vector<std::size_t>& extents);

/// A transform's arrays. Their axes, which include the batch and a spectrogram's frames, are in the
/// order in which the output lies in memory.
struct Arrays {
  std::vector<std::size_t> lengths;
  /// The axes that are transformed. A real transform's halved one is first, and then the fastest.
  std::vector<std::size_t> axes;
  bool is_real = false;
  Array input{};
  Array spectrum{};
  Array output{};
  std::optional<Array> filter{};
};

/// Throws std::invalid_argument, with the cause, unless the transform is valid.
Arrays arrays_of(const Transform& transform);

// routes.cpp

/// Stages, of which each reads what the one before wrote. With none, the way tried does not work.
using Route = std::vector<Stage>;

Route joined(Route first, const Route& second);

/// Each takes an axis as one stage of the whole length, with no schedule.
Route in_one_stage(const Stage& whole, const Target& target);
Route complex_route(const Stage& whole, const Target& target);
Route from_real(const Stage& axis, const Target& target);
Route to_real(const Stage& axis, const Target& target);
Route as_copy(const Stage& axis, const Target& target);
/// The fastest axis together with the one after it.
Route as_plane(Stage axis, std::size_t plane_rows, const Target& target);
/// There, through the filter and back, without a stop at its spectrum.
Route round_trip(const Stage& axis, const Target& target);

// axes.cpp

/// Above 1 row, one stage does the fastest axis together with the next, or with a factor of it.
struct Planes {
  std::size_t rows = 1;
  /// Whether the other factor is in one stage with the third axis.
  bool joins_third_axis = false;
};

std::vector<Planes> ways_to_planes(const Transform& transform);

/// The stages of a transform, in order. Each reads what the one before wrote. There are none if the
/// planes do not fit a block.
std::vector<Stage> plan_stages(const Transform& transform, const Target& target,
                               Planes planes = {});

/// Whether each block writes only over what it has read itself.
bool can_overwrite(const Stage& stage);

// schedule.cpp

/// The ways in which one block could do the stage's lines. There are none if those are too long.
std::vector<Schedule> schedules_for(const Stage& stage, const Target& target);

/// The `count` cheapest of those, in order, with their bank conflicts counted.
std::vector<Schedule> cheapest(std::vector<Schedule> schedules, std::size_t count, Stage stage,
                               const Target& target);

/// Gives the stage the cheapest of those. Returns false if there is none.
bool take_cheapest(Stage& stage, std::vector<Schedule> schedules, const Target& target);

// cost.cpp

/// What a stage takes with this schedule, and its launch.
double cost_ns(const Stage& stage, const Schedule& schedule, const Target& target);
double cost_ns(const Recipe& recipe, const Target& target);
Terms terms_of(const Recipe& recipe, const Target& target);

// hints.cpp

/// Sets how the launches use the caches, and whether each overlaps the one before.
void add_hints(Recipe& recipe, const Target& target);

// launches.cpp

void add_if_new(std::vector<Recipe>& recipes, Recipe recipe);

/// The ways to divide a transform into stages and launches, cheapest first.
std::vector<Recipe> outlines(const Transform& transform, const Target& target);

/// The recipe with another schedule for a launch of one stage.
Recipe rescheduled(Recipe recipe, std::size_t launch, const Schedule& schedule,
                   const Target& target);

/// The default, and then the others that are worth timing.
std::vector<Recipe> plan_recipes(const Transform& transform, const Target& target);

/// The one that the options choose, and how many there are.
std::pair<Recipe, std::size_t> choose_recipe(const Transform& transform, const Target& target,
                                             const Options& options);

// shared_layout.cpp

/// Where a tile lies in shared memory, in cells: complex points, or reals in a split exchange.
struct SharedLayout {
  /// Between passes: the distance between rows, and between the first pass's outputs.
  std::size_t row_pitch = 0;
  std::size_t digit_pitch = 0;
  /// For staged input and output, where each line is in its natural order.
  std::size_t natural_pitch = 0;
  std::size_t cells = 0;
  std::size_t bytes = 0;
  /// By pass: whether neighbouring threads differ in the digits to come, and not in those done.
  std::bitset<16> has_rest_first{};
  /// How many more exchanges its bank conflicts are worth.
  double conflicts = 0;
};

/// One pass's share of a line. Its butterfly b has `b % done` as the digits already transformed,
/// and `b / done` as the others, of which `row_rest` lie in one row.
struct Pass {
  std::size_t radix, butterflies, done, row_rest, leg_pitch;
  /// The length of a faster axis that the passes before have finished, or 1.
  std::size_t faster = 1;
  /// A pass that ends one axis may begin the next. Its legs are then this many rows.
  std::size_t leg_rows = 1;
  std::size_t leg_row_pitch = 0;

  [[nodiscard]] std::size_t row_legs() const { return radix / leg_rows; }
  [[nodiscard]] std::size_t cell_of_leg(std::size_t leg) const {
    return leg % row_legs() * leg_pitch + leg / row_legs() * leg_row_pitch;
  }
};

std::vector<Pass> passes_of(const Stage& stage, const SharedLayout& layout = {});

/// The padding that fits the device and has the fewest bank conflicts, found by trying each.
SharedLayout shared_layout(const Stage& stage, const Target& target);

/// What follows the cells where rows are paired: each line's scales, and each warp's sums.
std::size_t pairing_bytes(const Stage& stage, const Schedule& schedule, const Target& target);

// butterflies.cpp

/// A function `butterfly_RADIX_ROWS(v)`, which transforms `v` in straight-line code. With several
/// rows, it transforms along both axes.
std::string butterfly_source(std::size_t radix, std::size_t rows, bool in_f64);

// source.cpp

/// All that a device needs for one launch. Only the count of rows is left to run time, so one
/// compiled kernel serves many batches.
struct Kernel {
  std::string source;
  std::vector<std::byte> tables;
  std::size_t shared_bytes = 0;
};

Kernel write_kernel(const Launch& launch, const Target& target);

// nvrtc.cpp

/// With the capabilities of the newest architecture that both the card and NVRTC have.
Target cuda_target(int architecture, Target sizes);

/// Machine code, or PTX for a card that NVRTC does not know; from the cache on disk if it is there.
std::string compile_with_nvrtc(const std::string& source, int architecture);

// cuda.cpp, for the thread's current device

int cuda_architecture();
Target current_cuda_target();

using CudaRun = std::function<void(CUstream_st*, const CudaBuffers&)>;
CudaRun load_on_cuda(const Recipe& recipe, const Target& target);

// opencl.cpp, for the queue's device

Target opencl_target(_cl_command_queue* queue);

using OpenclRun = std::function<void(_cl_command_queue*, const OpenclBuffers&)>;
OpenclRun load_on_opencl(_cl_command_queue* queue, const Recipe& recipe, const Target& target);

}  // namespace stockham
