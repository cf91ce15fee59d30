#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "fft_plan/shared_layout.hpp"
#include "fft_plan/tables.hpp"

namespace gpugauge::fft {

/// Names and values that a kernel is compiled with.
using Constants = std::vector<std::pair<std::string, std::size_t>>;

/// All that turns the general kernel into one stage's. Only the count of rows is left to run time,
/// so one compiled kernel serves many batches.
struct Specialisation {
  Stage stage;
  Tables tables;
  std::size_t shared_bytes = 0;
  /// Whether an offset can pass 31 bits.
  bool has_wide_offsets = false;
  std::string source;
  std::string sink;
  Constants constants;
  std::vector<Constants> passes;
};

Specialisation specialise(const Stage& stage, const Limits& limits);

}  // namespace gpugauge::fft
