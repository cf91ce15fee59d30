#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "gpugauge/element.hpp"

namespace gpugauge::fft {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// An array of numbers, as a NumPy .npy file describes it.
struct NpyHeader {
  std::vector<std::size_t> shape{};
  ElementType type = types::f32;
  bool big_endian = false;
  bool fortran_order = false;

  [[nodiscard]] bool is_complex() const { return type.numbers == 2; }
  /// The real numbers in the array. Throws BadInput if that overflows.
  [[nodiscard]] std::size_t reals() const;
  [[nodiscard]] std::size_t data_bytes() const;
  bool operator==(const NpyHeader&) const = default;
};

/// As NumPy calls it: "int16", "complex64".
std::string numpy_name(const ElementType& type);

/// Reads format versions 1 to 3. `file` is the whole file, whose last `data_bytes()` are the array.
/// Throws BadInput, and nothing else, for any other bytes.
NpyHeader parse_npy_header(std::string_view file);

/// All that comes before the data.
std::string format_npy_header(const NpyHeader& header);

}  // namespace gpugauge::fft
