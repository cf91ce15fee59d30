#pragma once

#include <string>
#include <vector>

#include "gpugauge/module.hpp"

namespace gpugauge::cuda {

struct KernelImage {
  /// Machine code, or PTX for a card that is newer than the toolkit.
  std::string code;
  std::string symbol;
  std::vector<std::string> parameter_types;
};

/// Compiles a user's .cu file for an architecture such as 90. It needs no GPU. A failure throws
/// with the compiler's log.
KernelImage compile_file(const KernelSource& source, int architecture);

/// The newest architecture that NVRTC knows and the card can run.
int known_architecture(int architecture);

}  // namespace gpugauge::cuda
