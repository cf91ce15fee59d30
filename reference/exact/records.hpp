#pragma once

#include <optional>
#include <string>

#include "addresses.hpp"
#include "gpugauge/problem.hpp"
#include "record_file.hpp"
#include "workloads/digest.hpp"

namespace gpugauge::exact {

/// What the three hash workloads start from: generated addresses, or the lines of `--input`.
class Records {
 public:
  using Scratch = Addresses::Scratch;

  explicit Records(const ProblemSpec& spec);

  [[nodiscard]] std::size_t count() const { return count_; }
  /// At least the length of all records together.
  [[nodiscard]] std::size_t most_text_bytes() const { return most_text_bytes_; }
  /// The host memory that `load` takes.
  [[nodiscard]] std::size_t load_bytes() const;

  /// Reads the file, if there is one. The calls below need it.
  void load();

  /// The result may lie in `scratch`.
  [[nodiscard]] std::string_view at(std::size_t index, Scratch& scratch) const {
    return file_ ? file_->at(index) : addresses_.at(index, scratch);
  }
  [[nodiscard]] Digest digest(std::size_t index) const;

  /// Writes the records as a file that `--input` reads, and returns its path.
  [[nodiscard]] std::string write(const std::string& stem) const;

 private:
  ProblemSpec spec_;
  std::size_t count_;
  std::size_t most_text_bytes_;
  Addresses addresses_;
  std::optional<RecordFile> file_;
};

/// The most records whose ranks fit a signed 32-bit word.
inline constexpr double most_ranked_records = 0x7FFFFFFF;

/// Gives a workload the parameters and the `--input` that records have.
Workload on_records(Workload workload, double most_records);

}  // namespace gpugauge::exact
