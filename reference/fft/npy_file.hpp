#pragma once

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
  [[nodiscard]] double real_at(std::size_t index) const;

 private:
  [[nodiscard]] std::size_t fortran_index(std::size_t index) const;

  std::shared_ptr<void> mapping_;
  NpyHeader header_;
  const char* data_ = nullptr;
};

/// Throws BadInput if the file cannot be written.
void write_npy(const std::string& path, const NpyHeader& header, ConstBytes data);

}  // namespace gpugauge::fft
