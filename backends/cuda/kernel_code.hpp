#pragma once

#include <algorithm>
#include <sstream>
#include <string>

namespace gpugauge::cuda {

/// What the driver loads for a card of this compute capability, such as 86, from a build for these
/// entries of CMAKE_CUDA_ARCHITECTURES. It takes the newest machine code of the card's own major
/// version, or else compiles the newest PTX that is no newer than the card. Empty if there is none.
inline std::string kernel_code_for(int card, const std::string& architectures) {
  int machine_code = 0;
  int ptx = 0;
  std::istringstream entries(architectures);
  for (std::string entry; entries >> entry;) {
    int number = 0;
    std::string suffix;
    std::istringstream(entry) >> number >> suffix;
    // "90a" runs on that card alone.
    if (number > card || (suffix.starts_with('a') && number != card)) continue;
    if (!suffix.ends_with("-virtual") && number / 10 == card / 10) {
      machine_code = std::max(machine_code, number);
    }
    if (!suffix.ends_with("-real")) ptx = std::max(ptx, number);
  }
  if (machine_code != 0) return "sm_" + std::to_string(machine_code);
  return ptx == 0 ? "" : "compute_" + std::to_string(ptx) + " PTX";
}

}  // namespace gpugauge::cuda
