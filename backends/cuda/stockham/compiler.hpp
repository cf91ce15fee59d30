#pragma once

#include <string>

namespace gpugauge::cuda {

/// Machine code for `architecture` (90 for sm_90), from NVRTC or from the cache on disk. The source
/// may include the files of kernels_cu/stockham/. A failure throws with the compiler's log.
std::string compile_stockham(const std::string& source, int architecture);

std::string nvrtc_version();

}  // namespace gpugauge::cuda
