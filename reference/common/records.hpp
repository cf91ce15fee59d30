#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "common/record_file.hpp"
#include "gpugauge/problem.hpp"
#include "gpugauge/random.hpp"
#include "workloads/digest.hpp"

namespace gpugauge::reference {

/// Made-up e-mail addresses by index, such as "kqzv1207@example.org". The number makes each one
/// unique, so the only repeats are those asked for.
class Addresses {
 public:
  static constexpr std::size_t shortest_bytes = 15;
  static constexpr std::size_t longest_bytes = 35;
  using Scratch = std::array<char, longest_bytes>;

  /// `duplicates` is the share that repeat an earlier address.
  /// `sizes_seed` alone decides which repeat, and how long each is.
  Addresses(std::uint64_t seed, std::uint64_t sizes_seed, double duplicates);

  /// The result lies in `scratch`.
  [[nodiscard]] std::string_view at(std::size_t index, Scratch& scratch) const;

 private:
  [[nodiscard]] std::size_t original_of(std::size_t index) const;

  double duplicates_;
  Random repeats_;
  Random sources_;
  Random lengths_;
  Random spellings_;
};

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

}  // namespace gpugauge::reference
