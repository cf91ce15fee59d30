#pragma once

#include <complex>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "stage.hpp"

namespace stockham {

/// Macros that a kernel is compiled with.
using Constants = std::vector<std::pair<std::string, std::size_t>>;

/// Appends a stage's tables to its launch's. For each, a macro of its name says where it begins.
class Tables {
 public:
  Tables(bool in_f64, std::vector<std::byte>& bytes) : in_f64_(in_f64), bytes_(bytes) {}

  /// Complex numbers, each rounded once to the precision that the stage computes in.
  template <class ValueAt>
  void append(const std::string& name, std::size_t count, ValueAt value_at) {
    if (in_f64_) return append_as<std::complex<double>>(name, count, value_at);
    append_as<std::complex<float>>(name, count, value_at);
  }

  /// Each table starts a cache line.
  template <class Value, class ValueAt>
  void append_as(const std::string& name, std::size_t count, ValueAt value_at) {
    const std::size_t begin_bytes = round_up(bytes_.size(), 128);
    bytes_.resize(begin_bytes + count * sizeof(Value));
#pragma omp parallel for if (count > 32768)
    for (std::size_t i = 0; i < count; ++i) {
      const auto value = static_cast<Value>(value_at(i));
      std::memcpy(&bytes_[begin_bytes + i * sizeof(value)], &value, sizeof(value));
    }
    constants.emplace_back(name, begin_bytes / (in_f64_ ? 16 : 8));
  }

  /// Calls `write` with a zero of the quickest type that is more precise than the stage's.
  template <class Write>
  void precisely(Write write) const {
    if (in_f64_) return write(0.0L);
    write(0.0);
  }

  Constants constants{};

 private:
  bool in_f64_;
  std::vector<std::byte>& bytes_;
};

/// Appends all that the stage needs, and returns the macros.
Constants append_tables(const Stage& stage, std::vector<std::byte>& bytes);

}  // namespace stockham
