#pragma once

#include "workloads/fft.hpp"

namespace gpugauge::fft {

[[nodiscard]] Workload workload();

/// The `n` of `fft` and `convolve`, and its check, which throws BadInput.
[[nodiscard]] Parameter shape_parameter();
void require_three_axes_at_most(const Params& params);

/// Operations by FFTW's convention: 5·N·log2 N a row, and half of that for real data.
[[nodiscard]] std::uint64_t conventional_flops(const Transform& transform);

}  // namespace gpugauge::fft

namespace gpugauge::convolve {
[[nodiscard]] Workload workload();
}
namespace gpugauge::spectrogram {
[[nodiscard]] Workload workload();
}
