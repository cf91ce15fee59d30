#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace gpugauge::fft {

/// An array of float32, float64, complex64 or complex128, as a NumPy .npy file describes it.
struct NpyHeader {
  std::vector<std::size_t> shape{};
  bool is_complex = false;
  bool is_f64 = false;
  bool big_endian = false;
  bool fortran_order = false;

  /// The real numbers in the array. Throws BadInput if that overflows.
  [[nodiscard]] std::size_t reals() const;
  [[nodiscard]] std::size_t data_bytes() const;
  bool operator==(const NpyHeader&) const = default;
};

/// Reads format versions 1 to 3. `file` is the whole file, whose last `data_bytes()` are the array.
/// Throws BadInput, and nothing else, for any other bytes.
NpyHeader parse_npy_header(std::string_view file);

/// All that comes before the data.
std::string format_npy_header(const NpyHeader& header);

}  // namespace gpugauge::fft
