#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace gpugauge::reference {

/// The lines of a user's file: bytes as they are, without line ends (LF or CRLF), a leading UTF-8
/// byte-order mark or empty lines.
class RecordFile {
 public:
  static constexpr std::size_t longest_record_bytes = std::size_t{1} << 20U;
  static constexpr std::size_t largest_file_bytes = std::size_t{4} << 30U;

  /// Throws BadInput for a file with no record, or past a limit.
  explicit RecordFile(const std::filesystem::path& file);

  [[nodiscard]] std::size_t count() const { return starts_.size() - 1; }

  [[nodiscard]] std::string_view at(std::size_t index) const {
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index] - 1};
  }

  /// The same for the same records, however the file was saved.
  [[nodiscard]] std::string short_digest() const;

 private:
  /// Each record, and an LF.
  std::string text_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace gpugauge::reference
