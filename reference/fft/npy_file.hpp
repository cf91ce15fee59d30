#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <filesystem>
#include <memory>

#include "fft/npy_header.hpp"
#include "gpugauge/problem.hpp"

namespace gpugauge::fft {

/// A .npy file, mapped and not copied, so that one larger than memory can still be looked at.
class NpyFile {
 public:
  /// Throws BadInput, whose message leaves the path to the caller.
  explicit NpyFile(const std::filesystem::path& path);

  [[nodiscard]] const NpyHeader& header() const { return header_; }

  /// The array's real numbers in C order, however they are stored. A complex element is two.
  [[nodiscard]] double real_at(std::size_t index) const {
    if (header_.fortran_order) index = fortran_index(index);
    return header_.is_f64 ? stored<double>(index) : stored<float>(index);
  }

 private:
  [[nodiscard]] std::size_t fortran_index(std::size_t index) const;

  template <class Real>
  [[nodiscard]] Real stored(std::size_t index) const {
    std::array<char, sizeof(Real)> bytes{};
    std::memcpy(bytes.data(), data_ + index * sizeof(Real), sizeof(Real));
    if (header_.big_endian != (std::endian::native == std::endian::big)) {
      std::reverse(bytes.begin(), bytes.end());
    }
    return std::bit_cast<Real>(bytes);
  }

  std::shared_ptr<void> mapping_;
  NpyHeader header_;
  const char* data_ = nullptr;
};

/// Throws BadInput if the file cannot be written.
void write_npy(const std::string& path, const NpyHeader& header, ConstBytes data);

}  // namespace gpugauge::fft
