#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace gpugauge {

/// The user's flags or files cannot be used. The command prints the message and exits 2.
class BadInput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A workload that cannot be used as it is written. Its cases are errors, and `run` exits 2.
class Refused : public BadInput {
 public:
  using BadInput::BadInput;
};

/// Thrown by `Implementation::prepare` for a problem that it does not offer: status `unsupported`.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine is too small for the case: status `skipped`. Any other exception is an `error`.
class OutOfMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  OutOfMemory(const std::string& where, std::uint64_t needed_bytes, std::uint64_t available_bytes)
      : std::runtime_error("needs " + std::to_string(needed_bytes) + " bytes of " + where +
                           ", which has " + std::to_string(available_bytes)) {}
};

}  // namespace gpugauge
