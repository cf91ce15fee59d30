#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "recipe.hpp"
#include "text.hpp"

namespace stockham {

class Tables;

/// What a point of a line costs.
struct Work {
  double instructions = 0;
  /// How often it goes through shared memory, and the instructions that that takes each time.
  double exchanges = 0;
  double exchange_instructions = 0;
};

/// Terms of the estimate, each with its amount for one point.
using PointTerms = std::vector<std::pair<Term, double>>;

/// How a block turns its lines into their results by means of passes. Each is a file of
/// algorithms/, and has a line in the table of algorithm.cpp. Only the first three have no default.
struct Algorithm {
  /// What follows the length in a plan's description.
  const char* name;
  /// The lengths that its passes could have for this stage. With none, it does not apply.
  std::vector<std::size_t> (*lengths)(const Stage&);
  /// Defines `transform_lines(v, job, cells)`, and may define again the macros of kernel/slots.cl.
  std::string (*source)(const Stage&);

  /// Whether it is for the stages that have an `inner_length`, and not for the others.
  bool has_two_axes = false;
  /// Whether the passes also run backwards, so that the results end as the first pass's inputs lay.
  bool transposes = false;
  bool has_least_radix_first = false;
  /// The passes can give the bins k·count + i, for each i, of the line padded to `count` times.
  std::size_t twiddle_sets = 1;
  /// Changes what the planner has made of a schedule so far, or refuses it.
  bool (*arrange)(const Stage&, Schedule&) = [](const Stage&, Schedule&) { return true; };
  void (*add_tables)(const Stage&, Tables&) = [](const Stage&, Tables&) {};
  /// See `Launch::keeps_tables`. Only an algorithm that transposes is asked.
  bool (*may_keep_tables)(const Launch&, const Target&) = [](const Launch&, const Target&) {
    return true;
  };

  /// Its work, from that of running the passes once.
  Work (*work)(const Stage&, const Schedule&, Work) = [](const Stage&, const Schedule&,
                                                         Work passes) { return passes; };
  /// The terms of the estimate that are its alone.
  PointTerms (*terms)(const Stage&, const Schedule&, double instructions) =
      [](const Stage&, const Schedule&, double) { return PointTerms(); };
};

std::span<const Algorithm* const> all_algorithms();

}  // namespace stockham
