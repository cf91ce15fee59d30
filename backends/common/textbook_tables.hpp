#pragma once

#include "gpugauge/device.hpp"
#include "workloads/fft.hpp"

/// The constants of the textbook FFTs, rounded from long double to the transform's precision.
/// Both functions throw Unsupported for a shape that their method does not have.
namespace gpugauge::fft {

/// exp(∓2πi·k/n) for k up to n / 2, with the transform's sign.
Buffer upload_butterfly_twiddles(Device& device, const Transform& transform);

/// One longer sum would gather more rounding error than the limit allows.
inline constexpr std::size_t longest_slice = 512;

/// Any kind of transform as a product of real matrices: output row = input row × weights.
struct DftMatrix {
  /// `terms` rows that lie `pitch` apart, each `columns` long and padded with zeros.
  Buffer weights{};
  std::size_t terms = 0;
  std::size_t columns = 0;
  /// A multiple of 64.
  std::size_t pitch = 0;
};

/// For any kind but `power`.
DftMatrix upload_dft_matrix(Device& device, const Transform& transform);

}  // namespace gpugauge::fft
